export interface OutputState {
  isOn: boolean;
  /** What is programmed, also while the output is off. */
  levelV: number;
  complianceA: number;
  /** Null if the instrument has no number for it. */
  measuredV: number | null;
  currentA: number | null;
  /** The current limit holds the voltage down. */
  isLimited: boolean;
}

/** One output of a supply, in its instrument's dialect. */
export interface Output {
  /** The step in which the instrument takes a level. */
  readonly resolutionV: number;
  read(): Promise<OutputState>;
  /** Makes it a voltage source that reaches `maxV`. Only while it is off and set to zero. */
  prepare(maxV: number): Promise<void>;
  setCompliance(complianceA: number): Promise<void>;
  setLevel(levelV: number): Promise<void>;
  switchTo(isOn: boolean): Promise<void>;
}

/** What the setup asks of one output. */
export interface OutputPlan {
  /** Ends the names of its parameters and readings: `voltage2`. Empty on a supply with one output. */
  suffix: string;
  voltageV: number;
  complianceA: number;
  /** The largest magnitude that it may ever be asked for. */
  maxV: number;
  rampRateVPerS: number;
  rampStepV: number;
  planes: string[];
}
