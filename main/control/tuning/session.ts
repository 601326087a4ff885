import type { Chip } from '../../../common/setup/chip.js';
import type { Phase } from '../../../common/procedures/procedures.js';
import type { RunRecord } from '../../../common/runs/runs.js';
import type { PlaneSetup, Setup } from '../../../common/setup/setup.js';
import type { Tuning } from '../../../common/procedures/tuning.js';
import { diffSetups, withParameter } from '../../setup/parameters.js';
import { needsEmulators } from '../detector.js';
import type { PowerConsent } from '../procedures/power-guard.js';
import type { Rig } from '../procedures/rig.js';

/** What the steps of one tuning share. Whatever they change in the setup is taken back afterwards. */
export class Session {
  phase: Phase = 'setting';
  step = 'Preparing';
  /** 0 to 1. */
  progress = 0;
  /** Of the last S-curves: hits by pixel, then by step. */
  responses: Uint16Array | undefined;
  /** Going back to the working point would be wrong or unsafe. */
  endsSwitchedOff = false;
  private span = { from: 0, to: 1 };

  constructor(
    readonly rig: Rig,
    readonly tuning: Tuning,
    readonly signal: AbortSignal,
    /** Without it, the supplies must be on already. */
    readonly consent: PowerConsent | null,
  ) {}

  get port(): number {
    return this.rig.setup.planes.findIndex(({ geometry }) => geometry.name === this.tuning.plane);
  }

  get plane(): PlaneSetup {
    return this.rig.setup.planes[this.port];
  }

  get chip(): Chip {
    return this.rig.setup.chips[this.plane.chip];
  }

  /** The next step, which takes the progress up to `to`. */
  begin(step: string, to: number): void {
    this.step = step;
    this.span = { from: this.progress, to };
  }

  advance(shareOfStep: number): void {
    this.progress = this.span.from + Math.min(1, shareOfStep) * (this.span.to - this.span.from);
  }

  async revise(revision: (setup: Setup) => Setup): Promise<void> {
    this.signal.throwIfAborted();
    this.phase = 'setting';
    await this.rig.revise(revision, `tuning ${this.tuning.id}`);
  }

  /** Pixels are counted in the raw file, so all is recorded. An emulated beam can be switched off from here. */
  async prepareWithoutBeam(): Promise<void> {
    const emulated = { 'simulation.beam_rate': '0Hz', 'simulation.clock_start': 'default' };
    const values = { 'recording.keep': 'everything', ...(needsEmulators(this.rig.setup) && emulated) };
    const changing = (setup: Setup, [path, value]: [string, string]): Setup => {
      const changed = withParameter(setup, path, value);
      // A default that was merely written out would stay in the text.
      return diffSetups(setup, changed).length > 0 ? changed : setup;
    };
    await this.revise((setup) => Object.entries(values).reduce(changing, setup));
    await this.powerUp();
  }

  async powerUp(): Promise<void> {
    this.phase = 'powering-up';
    const { rig, consent, signal } = this;
    await rig.power.configure(consent, signal);
    if (consent) await rig.power.powerUp(consent, signal);
  }

  /** A lost packet would pass for pixels that did not fire, so such a run is taken once more. */
  async takeRun(collect: () => Promise<void>): Promise<RunRecord> {
    const { rig, signal } = this;
    for (let mayRepeat = true; ; mayRepeat = false) {
      this.phase = 'verifying';
      await rig.untilReady(signal);
      const record = await rig.takeRun(signal, async (run) => {
        this.tuning.runs.push(run);
        this.phase = 'collecting';
        await collect();
        this.phase = 'draining';
      });
      signal.throwIfAborted();
      if (record.status === 'complete') return record;
      if (!mayRepeat) throw new Error(`Run ${record.run} is ${record.status}. ${record.problem}`);
    }
  }

  takeTimedRun(durationS: number): Promise<RunRecord> {
    return this.takeRun(async () => {
      const startMs = performance.now();
      for (let share = 0; share < 1; share = (performance.now() - startMs) / 1000 / durationS) {
        this.advance(share);
        await this.rig.watchRun(this.signal);
      }
    });
  }
}
