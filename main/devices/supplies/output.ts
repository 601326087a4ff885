import type { Terminals } from './settings.js';

/** Settings that somebody left in the instrument, and with which its output cannot be trusted. */
export interface Leftovers {
  /** Each goes on from the output's name: `is set to run a sweep`. */
  problems: string[];
  /** `mend` would put all of them right. */
  areMendable: boolean;
}

export interface OutputState {
  isOn: boolean;
  /** What is programmed, also while the output is off. */
  levelV: number;
  complianceA: number;
  /** Null if the instrument has no number for it, or if leftovers forbid a measurement. */
  measuredV: number | null;
  currentA: number | null;
  /** The current limit holds the voltage down. */
  isLimited: boolean;
  leftovers?: Leftovers;
  /** Those in use, if the instrument has a choice. */
  terminals?: Terminals;
  /** Why it is off, if the instrument says: `its electronic fuse`. */
  cutBy?: string;
}

/** One output of a supply, in its instrument's dialect. */
export interface Output {
  /** The step in which the instrument takes a level. */
  readonly resolutionV: number;
  /** Never moves the voltage, whatever state the instrument is in. In a ramp-down it needs only what that needs. */
  read(plan: OutputPlan, isShuttingDown: boolean): Promise<OutputState>;
  /** The link is going, so whatever is remembered of the instrument may cease to be true. */
  forget?(): void;
  /** Puts right what it can without moving the voltage. True if it wrote anything. */
  mend(plan: OutputPlan): Promise<boolean>;
  /** Makes it a plain voltage source for the plan, or throws. Only while it is off and set to zero. */
  prepare(plan: OutputPlan): Promise<void>;
  /** Ends a sweep or sequence, so that the output follows `setLevel`. */
  stopSequence(plan: OutputPlan): Promise<void>;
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
  /** What the instrument's own protection must let through, if not `maxV`. */
  overvoltageV?: number;
  /** Undefined: whichever are in use. */
  terminals?: Terminals;
  rampRateVPerS: number;
  rampStepV: number;
  planes: string[];
}
