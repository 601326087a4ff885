import { messageOf, sentences } from '../../../common/text/errors.js';
import type { ProcedureProgress } from '../../../common/runs/procedures.js';
import type { Tuning } from '../../../common/procedures/tuning.js';
import type { SetupStore } from '../../campaign/store/setup-store.js';
import type { TuningStore } from '../../campaign/store/tuning-store.js';
import type { DeviceKind } from '../../devices/device.js';
import type { DeviceTuning } from '../../devices/tuning.js';
import type { Announce } from '../monitor.js';
import type { PowerConsent } from '../procedures/power-guard.js';
import type { Sequencer, RunningProcedure } from '../procedures/sequencer.js';
import { changesBy, undo } from '../procedures/undo.js';
import { Session } from './session.js';

/** Before this share, the time so far is mostly that of powering up. */
const TELLING_PROGRESS = 0.1;

export interface TuningContext {
  sequencer: Sequencer;
  kinds: readonly DeviceKind[];
  store: TuningStore;
  setupStore: SetupStore;
  announce: Announce;
}

/** Carries out one tuning, and leaves setup and devices as it found them. */
export class TuningRunner implements RunningProcedure {
  readonly name: string;
  readonly remedy = 'Wait for it, or abort it';
  private readonly startedMs = performance.now();
  private readonly session: Session;
  private readonly stopping = new AbortController();
  private readonly closing = new AbortController();

  constructor(
    private readonly context: TuningContext,
    readonly tuning: Tuning,
    private readonly declared: DeviceTuning,
    consent: PowerConsent | null,
  ) {
    this.name = `Tuning ${tuning.id}`;
    this.session = new Session(context.sequencer, tuning, this.stopping.signal, consent);
  }

  get progress(): ProcedureProgress {
    const { id, title } = this.tuning;
    const { phase, step, progress } = this.session;
    const leftS =
      progress > TELLING_PROGRESS ? ((performance.now() - this.startedMs) / 1000) * (1 / progress - 1) : null;
    return { kind: 'tuning', id, title, status: 'running', phase, step, progress, leftS };
  }

  /** Its runs are compared with each other, so nothing may change between them. */
  holds(): boolean {
    return true;
  }

  giveWay(reason: string): void {
    this.stopping.abort(reason);
  }

  close(): void {
    this.giveWay('The engine was shut down.');
    this.closing.abort();
  }

  /** Never rejects: how it went is in the tuning. */
  async run(): Promise<void> {
    const { tuning, session } = this;
    const { store, announce } = this.context;
    const { signal } = this.stopping;
    let outcome: Pick<Tuning, 'status' | 'problem'> = { status: 'complete', problem: null };
    const fail = (what: string): void => {
      outcome = { status: 'failed', problem: sentences(...(outcome.problem === null ? [] : [outcome.problem]), what) };
    };
    try {
      tuning.result = await this.declared.measure(tuning.request, session);
    } catch (error) {
      if (signal.aborted) outcome = { status: 'aborted', problem: String(signal.reason) };
      else fail(messageOf(error));
    }
    await this.restore().catch((error: unknown) => fail(`The settings could not be restored: ${messageOf(error)}`));
    try {
      if (tuning.result) await store.saveResult(tuning.id, tuning.result, session.responses);
      store.save({ ...tuning, ...outcome });
    } catch (error) {
      fail(`It could not be stored: ${messageOf(error)}`);
    }
    Object.assign(tuning, outcome);
    const text = `${this.name}, ${tuning.title}: ${outcome.status}. ${outcome.problem ?? ''}`.trim();
    announce(outcome.status === 'failed' ? 'error' : 'info', 'engine', text);
  }

  private async restore(): Promise<void> {
    const { session, tuning } = this;
    const { sequencer, setupStore } = this.context;
    const { control } = sequencer.parts;
    session.phase = 'restoring';
    await sequencer.untilResting();
    const { signal } = this.closing;
    if (session.endsSwitchedOff && sequencer.state !== 'safe' && !signal.aborted) await control.command('ramp-down');
    const author = `tuning ${tuning.id}`;
    try {
      await sequencer.revise((setup) => undo(setup, changesBy(setupStore, author, tuning.setupVersion)).setup, author);
    } finally {
      if (!signal.aborted) await this.restoreDrivers();
    }
  }

  /** Injections and the voltages of an IV curve are in the drivers alone, and go back even without the database. */
  private async restoreDrivers(): Promise<void> {
    const { sequencer } = this.context;
    const { detector, transitions } = sequencer.parts;
    if (detector.isConfigured) await transitions.inTurn(() => detector.apply(sequencer.setup));
    else await transitions.inTurn(() => detector.reconnect(sequencer.setup));
    await sequencer.untilStill(this.closing.signal);
  }
}
