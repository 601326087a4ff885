import { choiceArgument, type Command, numberArgument, switchArgument } from '../../protocols/scpi/interpreter.js';
import type { EmulatedOutput } from './emulated-output.js';
import { Sequence } from './sequence.js';

export type KeithleyKind = 'keithley-2450' | 'keithley-2410';

/** A range reaches 5 % beyond its name. */
export const RANGE_REACH = 1.05;
export const FUNCTIONS = ['VOLTage[:DC]', 'CURRent[:DC]'];

const AT_POWER_ON = {
  source: 'VOLT',
  sourceA: 0,
  voltageLimitV: 21,
  terminals: 'FRON',
  offState: 'NORM',
  protectionV: Infinity,
  isFourWire: false,
  /** Undefined: automatic. */
  rangeV: undefined as number | undefined,
  rangeA: undefined as number | undefined,
  sensed: ['CURR'],
  format: 'ASC',
  sourceDelayS: 0,
  isAveraging: false,
  isRelative: false,
  offsetA: 0,
  isMathOn: false,
  /** The 2450's own commands. */
  readsBack: true,
  unit: 'AMP',
  mathFactor: 1,
  readingCount: 1,
  /** The 2400's commands. */
  isConcurrent: true,
  elements: ['VOLT', 'CURR', 'RES', 'TIME', 'STAT'],
  ohmsMode: 'MAN',
  isOffsetCompensated: false,
  mode: 'FIX',
  /** The level that the next reading goes to, if one is pending. */
  triggeredV: undefined as number | undefined,
  sweepStartV: 0,
  sweepStopV: 0,
  listV: [0],
  /** The point of a sweep that is being measured. */
  pointV: undefined as number | undefined,
  isAutoOff: false,
  armCount: 1,
  triggerCount: 1,
  armSource: 'IMM',
  triggerSource: 'IMM',
  triggerDelayS: 0,
};
type State = typeof AT_POWER_ON;
type KeyOf<Value> = { [Key in keyof State]: State[Key] extends Value ? Key : never }[keyof State];

/** A change of any of these switches the output off. */
const REWIRING_KEYS = ['source', 'terminals', 'isFourWire'] as const;

export const format = (value: number): string => value.toExponential(6).toUpperCase();

/** A Keithley's settings and what they do to its output, whichever command set reaches them. */
export class SourceMeter {
  readonly triggerModel = new Sequence();
  readonly maxV: number;
  private settings = AT_POWER_ON;

  /** `wiredTo` names the terminals that the load is on. The sense terminals are open. */
  constructor(
    readonly kind: KeithleyKind,
    readonly output: EmulatedOutput,
    private readonly wiredTo: 'FRON' | 'REAR',
  ) {
    this.maxV = kind === 'keithley-2410' ? 1100 : 210;
    this.change({});
  }

  get state(): Readonly<State> {
    return this.settings;
  }

  /** Open sense leads see nothing. */
  get sensedV(): number {
    return this.state.isFourWire ? 0 : this.output.terminalV;
  }

  change(change: Partial<State>): void {
    const before = this.settings;
    const state = (this.settings = { ...before, ...change });
    if (REWIRING_KEYS.some((key) => state[key] !== before[key])) this.output.set({ isOn: false });
    const isCurrentSource = state.source === 'CURR';
    this.output.rewire({
      isConnected: state.terminals === this.wiredTo,
      drivenV: (levelV) => {
        if (isCurrentSource) return Math.sign(state.sourceA) * Math.min(state.voltageLimitV, state.protectionV);
        const wantedV = state.pointV ?? levelV;
        return Math.sign(wantedV) * Math.min(state.isFourWire ? this.maxV : Math.abs(wantedV), state.protectionV);
      },
      limitA: (complianceA) =>
        isCurrentSource ? Math.abs(state.sourceA) : Math.min(complianceA, RANGE_REACH * (state.rangeA ?? Infinity)),
    });
  }

  reset(): void {
    this.triggerModel.stop();
    this.output.reset();
    this.change(AT_POWER_ON);
  }

  flag(header: string, key: KeyOf<boolean>): Command {
    return {
      header,
      set: ([word]) => this.change({ [key]: switchArgument(word) }),
      query: () => String(Number(this.state[key])),
    };
  }

  choice(header: string, key: KeyOf<string>, choices: string[]): Command {
    return {
      header,
      set: ([word]) => this.change({ [key]: choiceArgument(word, choices) }),
      query: () => this.state[key],
    };
  }

  number(header: string, key: KeyOf<number>, min: number, max: number): Command {
    return {
      header,
      set: ([word]) => this.change({ [key]: numberArgument(word, min, max) }),
      query: () => format(this.state[key]),
    };
  }
}
