import type { Load } from './loads.js';

export interface OutputSettings {
  isOn: boolean;
  levelV: number;
  complianceA: number;
}

export interface OutputChange extends OutputSettings {
  /** On the terminals. */
  voltageV: number;
  /** On the clock of `performance.now`. */
  atMs: number;
}

const HISTORY_LENGTH = 100_000;

/** A voltage source with a current limit, and what is connected to it. */
export class EmulatedOutput {
  /** Every command that changed the level, the switch or the voltage on the terminals, oldest first. */
  readonly history: OutputChange[] = [];
  /** Called when the output has been switched on or off. */
  onSwitch: (() => void) | undefined;
  private current: OutputSettings;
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
    return this.current.isOn && this.exceedsLimit(this.current.levelV);
  }

  /** The true voltage on the terminals. */
  get voltageV(): number {
    if (!this.isLimited) return this.current.isOn ? this.current.levelV : 0;
    let [allowedV, excessiveV] = [0, this.current.levelV];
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
    const before = { ...this.current, voltageV: this.voltageV };
    this.current = { ...this.current, ...change };
    if (this.current.isOn !== before.isOn) this.onSwitch?.();
    const after = { ...this.current, voltageV: this.voltageV, atMs: performance.now() };
    if (after.isOn === before.isOn && after.levelV === before.levelV && after.voltageV === before.voltageV) return;
    if (this.history.push(after) > HISTORY_LENGTH) this.history.splice(0, HISTORY_LENGTH / 2);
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

  private drawnA(voltageV: number): number {
    return this.load(voltageV) + (this.isShorted ? voltageV / this.shortOhm : 0);
  }

  private exceedsLimit(voltageV: number): boolean {
    return Math.abs(this.drawnA(voltageV)) > this.current.complianceA;
  }
}
