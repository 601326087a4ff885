import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DeviceStatus } from '../../../common/devices/devices.js';
import type { Phase } from '../../../common/runs/procedures.js';
import type { Tuning, TuningResult } from '../../../common/procedures/tuning.js';
import type { Chip } from '../../../common/setup/chip.js';
import type { ParameterChange, PlaneSetup, Setup } from '../../../common/setup/setup.js';
import type { TakenRun, TuningRun, TuningSession } from '../../devices/tuning.js';
import { diffSetups, withParameter, withTrims } from '../../setup/parameters.js';
import { planeNamed } from '../../setup/plane-named.js';
import { needsEmulators } from '../detector.js';
import type { PowerConsent } from '../procedures/power-guard.js';
import type { Sequencer } from '../procedures/sequencer.js';
import { withChanges } from '../setup-control.js';

/** Carries out what a device's tuning asks of run control. */
export class Session implements TuningSession {
  phase: Phase = 'setting';
  step = 'Preparing';
  progress = 0;
  responses: Uint16Array | undefined;
  endsSwitchedOff = false;
  private span = { from: 0, to: 1 };

  constructor(
    private readonly sequencer: Sequencer,
    private readonly tuning: Tuning,
    readonly signal: AbortSignal,
    /** Without it, the supplies must be on already. */
    private readonly consent: PowerConsent | null,
  ) {}

  get setup(): Setup {
    return this.sequencer.setup;
  }

  get plane(): PlaneSetup {
    if (this.tuning.plane === null) throw new Error(`${this.tuning.title} is about no plane.`);
    return planeNamed(this.setup, this.tuning.plane);
  }

  get statuses(): readonly DeviceStatus[] {
    return this.sequencer.parts.detector.statuses;
  }

  get chip(): Chip {
    return this.sequencer.setup.chips[this.plane.chip];
  }

  begin(step: string, to: number): void {
    this.step = step;
    this.span = { from: this.progress, to };
  }

  advance(shareOfStep: number): void {
    this.progress = this.span.from + Math.min(1, shareOfStep) * (this.span.to - this.span.from);
  }

  show(result: TuningResult): void {
    this.tuning.result = result;
  }

  change(changes: readonly ParameterChange[], trims?: number[]): Promise<void> {
    return this.revise((setup) =>
      withChanges(trims ? withTrims(setup, this.plane.geometry.name, trims) : setup, changes),
    );
  }

  async writeToDevices(changes: readonly ParameterChange[]): Promise<void> {
    const { detector, transitions } = this.sequencer.parts;
    this.phase = 'verifying';
    this.signal.throwIfAborted();
    await transitions.inTurn(() => detector.apply(withChanges(this.setup, changes)));
  }

  async prepareWithoutBeam(): Promise<void> {
    const emulated = { 'simulation.beam_rate': '0Hz', 'simulation.clock_start': 'default' };
    const values = { 'recording.keep': 'everything', ...(needsEmulators(this.sequencer.setup) && emulated) };
    const changing = (setup: Setup, [path, value]: [string, string]): Setup => {
      const changed = withParameter(setup, path, value);
      // A default that was merely written out would stay in the text.
      return diffSetups(setup, changed).length > 0 ? changed : setup;
    };
    await this.revise((setup) => Object.entries(values).reduce(changing, setup));
  }

  configure(): Promise<void> {
    return this.sequencer.power.configure(this.consent, this.signal);
  }

  async powerUp(): Promise<void> {
    this.phase = 'powering-up';
    await this.configure();
    if (this.consent) await this.sequencer.power.powerUp(this.consent, this.signal);
  }

  async settle(settleS: number): Promise<void> {
    const { sequencer, signal } = this;
    this.phase = 'verifying';
    await sequencer.untilStill(signal);
    this.phase = 'settling';
    await sleep(1000 * settleS, undefined, { signal });
    await sequencer.readBack(signal);
  }

  readonly use: TuningSession['use'] = async (driver, action, work) =>
    (await this.sequencer.parts.detector.connect(this.setup)).use(driver, action, work);

  /** A lost packet would pass for pixels that did not fire. */
  async takeRun(collect: (run: TuningRun) => Promise<void>): Promise<TakenRun> {
    const { sequencer, signal } = this;
    const { runs, catalogue } = sequencer.parts;
    for (let mayRepeat = true; ; mayRepeat = false) {
      this.phase = 'verifying';
      await sequencer.untilReady(signal);
      const record = await sequencer.takeRun(signal, async (run) => {
        this.tuning.runs.push(run);
        this.phase = 'collecting';
        await collect({
          watch: () => sequencer.watchRun(signal),
          noteSetting: (path, from, to) => runs.note({ kind: 'setting', path, from, to, by: this.author }),
        });
        this.phase = 'draining';
      });
      signal.throwIfAborted();
      if (record.status === 'complete') {
        return { rawPath: join(catalogue.folder.root, record.files[0]), histograms: runs.histograms! };
      }
      if (!mayRepeat) throw new Error(`Run ${record.run} is ${record.status}. ${record.problem}`);
    }
  }

  takeTimedRun(durationS: number): Promise<TakenRun> {
    return this.takeRun(async (run) => {
      const startMs = performance.now();
      for (let share = 0; share < 1; share = (performance.now() - startMs) / 1000 / durationS) {
        this.advance(share);
        await run.watch();
      }
    });
  }

  private get author(): string {
    return `tuning ${this.tuning.id}`;
  }

  private async revise(revision: (setup: Setup) => Setup): Promise<void> {
    this.signal.throwIfAborted();
    this.phase = 'setting';
    await this.sequencer.revise(revision, this.author);
  }
}
