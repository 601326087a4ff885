import { EmulatedOutput } from './emulated-output.js';
import type { Load } from './loads.js';
import { Sequence } from './sequence.js';

export const MAX_PROTECTION_V = 32.5;

/** One channel of an HMP4040. */
export class Hmp4040Channel {
  readonly output: EmulatedOutput;
  readonly sequence = new Sequence();
  /** It is on while the general output is. */
  isActivated = false;
  protectionV = MAX_PROTECTION_V;
  isProtectionTripped = false;
  /** With a fuse, it goes off at its current limit. */
  hasFuse = false;
  isFuseTripped = false;
  /** These go off with its fuse. */
  readonly fuseLinks = new Set<Hmp4040Channel>();
  points: { levelV: number; dwellS: number }[] = [];

  constructor(load: Load) {
    this.output = new EmulatedOutput(load, { isOn: false, levelV: 0, complianceA: 1 }, 0.01);
  }

  activate(isActivated: boolean): void {
    this.isActivated = isActivated && !this.isProtectionTripped;
    if (isActivated) this.isFuseTripped = false;
  }

  /** Follows the general output, and lets protection and fuse act. */
  settle(isGeneralOn: boolean): void {
    const { output } = this;
    output.set({ isOn: isGeneralOn && this.isActivated });
    if (output.voltageV > this.protectionV) {
      this.isProtectionTripped = true;
      this.cut();
    }
    if (!this.hasFuse || !output.isLimited) return;
    for (const channel of [this, ...this.fuseLinks]) {
      channel.isFuseTripped = true;
      channel.cut();
    }
  }

  reset(): void {
    this.stopSequence();
    this.fuseLinks.clear();
    this.output.reset();
    this.isActivated = this.isProtectionTripped = this.hasFuse = this.isFuseTripped = false;
    this.protectionV = MAX_PROTECTION_V;
  }

  /** While it runs, the level that was set has no effect. */
  startSequence(): void {
    this.sequence.start(this.points, (pointV) => this.output.rewire({ drivenV: () => pointV }));
  }

  stopSequence(): void {
    this.sequence.stop();
    this.output.rewire({ drivenV: (levelV) => levelV });
  }

  private cut(): void {
    this.isActivated = false;
    this.output.set({ isOn: false });
  }
}
