import type { Load } from './loads.js';

export interface OutputSettings {
  isOn: boolean;
  levelV: number;
  complianceA: number;
}

export interface OutputChange extends OutputSettings {
  /** On the load. */
  voltageV: number;
  /** On the clock of `performance.now`. */
  atMs: number;
}

/** What stands between an output's settings and its load. */
export interface Circuit {
  /** The load is on the terminals in use. */
  isConnected: boolean;
  /** The voltage that the source strives for. */
  drivenV: (levelV: number) => number;
  /** The current that it stops at. */
  limitA: (complianceA: number) => number;
}

const HISTORY_LENGTH = 100_000;

/** A voltage source with a current limit, and what is connected to it. */
export class EmulatedOutput {
  /** Every command that changed the level, the switch or the voltage on the load, oldest first. */
  readonly history: OutputChange[] = [];
  /** Called when the output has been switched on or off. */
  onSwitch: (() => void) | undefined;
  private current: OutputSettings;
  private circuit: Circuit = { isConnected: true, drivenV: (levelV) => levelV, limitA: (complianceA) => complianceA };
  private isShorted = false;

  constructor(
    private readonly load: Load,
    private readonly atPowerOn: OutputSettings,
    private readonly shortOhm: number,
  ) {
    this.current = atPowerOn;
  }

  get settings(): Readonly<OutputSettings> {
    return this.current;
  }

  get isLimited(): boolean {
    return this.current.isOn && this.exceedsLimit(this.drivenV);
  }

  /** The true voltage on the load. */
  get voltageV(): number {
    return this.circuit.isConnected ? this.terminalV : 0;
  }

  /** The voltage on the terminals in use. */
  get terminalV(): number {
    if (!this.isLimited) return this.current.isOn ? this.drivenV : 0;
    let [allowedV, excessiveV] = [0, this.drivenV];
    for (let halving = 0; halving < 40; halving++) {
      const middleV = (allowedV + excessiveV) / 2;
      if (this.exceedsLimit(middleV)) excessiveV = middleV;
      else allowedV = middleV;
    }
    return allowedV;
  }

  get currentA(): number {
    return this.current.isOn ? this.drawnA(this.voltageV) : 0;
  }

  /** As from the front panel, or by a command. */
  set(change: Partial<OutputSettings>): void {
    this.recording(() => (this.current = { ...this.current, ...change }));
  }

  rewire(change: Partial<Circuit>): void {
    this.recording(() => (this.circuit = { ...this.circuit, ...change }));
  }

  reset(): void {
    this.set(this.atPowerOn);
  }

  /** Shorts the load until `clearTrip`, which drives the output into its limit. */
  trip(): void {
    this.isShorted = true;
  }

  clearTrip(): void {
    this.isShorted = false;
  }

  private get drivenV(): number {
    return this.circuit.drivenV(this.current.levelV);
  }

  private recording(change: () => void): void {
    const before = { ...this.current, voltageV: this.voltageV };
    change();
    if (this.current.isOn !== before.isOn) this.onSwitch?.();
    const after = { ...this.current, voltageV: this.voltageV, atMs: performance.now() };
    if (after.isOn === before.isOn && after.levelV === before.levelV && after.voltageV === before.voltageV) return;
    if (this.history.push(after) > HISTORY_LENGTH) this.history.splice(0, HISTORY_LENGTH / 2);
  }

  private drawnA(voltageV: number): number {
    if (!this.circuit.isConnected) return 0;
    return this.load(voltageV) + (this.isShorted ? voltageV / this.shortOhm : 0);
  }

  private exceedsLimit(voltageV: number): boolean {
    return Math.abs(this.drawnA(voltageV)) > this.circuit.limitA(this.current.complianceA);
  }
}
