import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { AcquisitionStatus, RunEvent } from '../../common/acquisition.js';
import { messageOf, sentences } from '../../common/errors.js';
import type { DisplayedEvent } from '../../common/event-display.js';
import type { HistogramSet } from '../../common/histogram.js';
import type { CurrentRun } from '../../common/run-control.js';
import { flagsOf, type RunEndReason, type RunLimits } from '../../common/runs.js';
import type { Setup } from '../../common/setup.js';
import type { StopOutcome } from '../devices/device-set.js';
import { packHistograms } from '../store/histogram-table.js';
import { rawFileOf } from '../store/run-numbers.js';
import { countsOf } from '../store/run-store.js';
import type { StoredSetup } from '../store/setup-store.js';
import { softwareVersion } from '../version.js';
import { type Catalogue, emptyEnding } from './catalogue.js';
import type { DataPath, Detector } from './detector.js';
import type { Announce } from './monitor.js';

const LIMIT_CHECK_MS = 20;

interface TakenRun {
  number: number;
  setup: Setup;
  /** Without them, the setup's hold, as they are at each moment. */
  givenLimits: RunLimits | undefined;
  startedAtMs: number;
  events: RunEvent[];
  path: DataPath;
  endReason: RunEndReason | null;
  limitCheck?: NodeJS.Timeout;
}

function limitsOf({ givenLimits, setup }: TakenRun): RunLimits {
  const { maxDurationS, maxEvents, maxSizeB, rollOver } = setup.run;
  return givenLimits ?? { maxDurationS, maxEvents, maxSizeB, rollOver };
}

function dueReason(
  { maxDurationS, maxEvents, maxSizeB }: RunLimits,
  takenS: number,
  status: AcquisitionStatus,
): RunEndReason | null {
  if (status.recording.error !== null) return 'fault';
  if (takenS >= (maxDurationS ?? Infinity)) return 'time';
  if ((status.trigger?.events ?? 0) >= (maxEvents ?? Infinity)) return 'events';
  return status.recording.bytes >= (maxSizeB ?? Infinity) ? 'size' : null;
}

/** The course of a run: number, catalogue, raw file, devices; and the same backwards. `due` asks for its end. */
export class RunTaker extends EventEmitter<{ due: [RunEndReason] }> {
  /** The present run, else the last. */
  private run: TakenRun | null = null;

  constructor(
    private readonly detector: Detector,
    private readonly catalogue: Catalogue,
    private readonly announce: Announce,
  ) {
    super();
    detector.on('message', ({ level, source, text }) => announce(level, source, text));
    detector.on('lost', (device) => {
      announce('warning', device, `The link to ${device} is lost`);
      this.note({ kind: 'link-lost', atMs: Date.now(), device });
    });
    detector.on('restored', (device, hadLostSettings) => {
      announce('info', device, `The link to ${device} is back${hadLostSettings ? '; it had lost settings' : ''}`);
      this.note({ kind: 'link-restored', atMs: Date.now(), device });
    });
  }

  get isActive(): boolean {
    return this.run?.endReason === null;
  }

  /** Those of the command that started the present or last run. */
  get givenLimits(): RunLimits | undefined {
    return this.run?.givenLimits;
  }

  get status(): AcquisitionStatus | null {
    const status = this.run?.path.status();
    // While the next run starts, the data path is ahead.
    return status && status.run === this.run?.number ? status : null;
  }

  get histograms(): HistogramSet | null {
    return this.run?.path.histograms ?? null;
  }

  async event(): Promise<DisplayedEvent | null> {
    return (await this.run?.path.event()) ?? null;
  }

  get current(): CurrentRun | null {
    if (!this.run) return null;
    const { number, startedAtMs, events, endReason } = this.run;
    const limits = limitsOf(this.run);
    const elapsedS = this.status?.elapsedS ?? 0;
    const hasOwnLimits = this.givenLimits !== undefined;
    return {
      number,
      isActive: this.isActive,
      startedAtMs,
      elapsedS,
      limits,
      hasOwnLimits,
      flags: flagsOf(events),
      endReason,
    };
  }

  /** A failure leaves no device running, and the run in the catalogue as incomplete. */
  async start({ setup, version }: StoredSetup, givenLimits: RunLimits | undefined, signal: AbortSignal): Promise<void> {
    const devices = await this.detector.connect(setup);
    const path = await this.detector.dataPath(setup);
    signal.throwIfAborted();

    const number = this.catalogue.reserveNumber();
    const header = { run: number, startedAtMs: Date.now(), softwareVersion };
    const file = rawFileOf(number);
    const rawPath = join(this.catalogue.folder.root, file);
    const mode = setup.simulation ? 'SIMULATION' : 'LIVE';
    this.catalogue.store.begin({ ...header, mode, setupName: setup.name, setupVersion: version, files: [file] });
    try {
      await path.startRun({ ...header, setup, rawPath, decisionsTo: this.detector.decisionAddress(setup) });
    } catch (error) {
      const problem = `Run ${number} could not be recorded: ${messageOf(error).replace(/\.$/, '')}.`;
      const files = existsSync(rawPath) ? [file] : [];
      this.catalogue.finish(number, { ...emptyEnding('incomplete', 'fault', problem), files, endedAtMs: Date.now() });
      throw new Error(problem, { cause: error });
    }

    const run: TakenRun = {
      number,
      setup,
      givenLimits,
      startedAtMs: header.startedAtMs,
      events: [],
      path,
      endReason: null,
    };
    this.run = run;
    try {
      await devices.start(number, path.ports, signal);
    } catch (error) {
      const failure = signal.aborted ? 'It was stopped as it started.' : messageOf(error);
      await this.close(run, 'fault', { sent: {}, failures: [failure] });
      throw error;
    }
    const takingSinceMs = performance.now();
    run.limitCheck = setInterval(() => {
      this.noteTrips(run);
      const reason = dueReason(limitsOf(run), (performance.now() - takingSinceMs) / 1000, path.status());
      if (reason) this.emit('due', reason);
    }, LIMIT_CHECK_MS);
    this.announce('info', 'engine', `Run ${number} started`);
  }

  /** Without a run, does nothing. If a device or the recording failed, throws once the run is stored. */
  async stop(reason: RunEndReason): Promise<void> {
    const { run } = this;
    if (!run || !this.isActive) return;
    clearInterval(run.limitCheck);
    const outcome = await (await this.detector.connect(run.setup)).stop();
    const { error } = (await this.close(run, reason, outcome)).recording;
    const failures = [...(error ? [`The recording failed: ${error.replace(/\.$/, '')}.`] : []), ...outcome.failures];
    if (failures.length > 0) throw new Error(`Run ${run.number} has ended. ${failures.join(' ')}`);
  }

  /** The setup has changed. During a run, that is recorded with its time. */
  update(setup: Setup, events: RunEvent[]): void {
    if (!this.run || !this.isActive) return;
    this.run.setup = setup;
    this.run.path.changeSetup(setup, events);
    this.keep(this.run, events);
  }

  /** Records something that happened during the run. */
  note(event: RunEvent): void {
    if (!this.run || !this.isActive) return;
    this.run.path.note(event);
    this.keep(this.run, [event]);
  }

  /** A trip loses no packet, so the run's status would not tell of it. */
  private noteTrips({ events }: TakenRun): void {
    for (const { name, conditions } of this.detector.statuses) {
      if (!conditions.some(({ code }) => code.endsWith('-trip'))) continue;
      const isNoted = events.some((event) => event.kind === 'supply-trip' && event.device === name);
      if (!isNoted) this.note({ kind: 'supply-trip', atMs: Date.now(), device: name });
    }
  }

  private keep(run: TakenRun, events: RunEvent[]): void {
    run.events.push(...events);
    try {
      this.catalogue.store.saveEvents(run.number, run.events, flagsOf(run.events));
    } catch {
      // The raw file has them, and they are stored again when the run ends.
    }
  }

  private async close(
    run: TakenRun,
    reason: RunEndReason,
    { sent, failures }: StopOutcome,
  ): Promise<AcquisitionStatus> {
    const { status, problems, final } = await run.path.stopRun({
      sent,
      reason,
      drainTimeoutMs: 1000 * run.setup.run.drainTimeoutS,
      isFaulty: reason === 'fault' || failures.length > 0,
    });
    const problem = sentences(...failures, ...problems) || null;
    const ending = { status, problem, endReason: reason, endedAtMs: Date.now(), files: [rawFileOf(run.number)] };
    const histograms = await packHistograms(run.path.histograms);
    const contents = { flags: flagsOf(run.events), runEvents: run.events, acquisition: final, ...countsOf(final) };
    this.catalogue.finish(run.number, { ...ending, ...contents }, histograms);
    // A stream that lacks the last triggers may show it only now, when no alarm can.
    for (const { code, what } of final.conditions) if (code === 'out-of-step') this.announce('warning', 'engine', what);
    const text = `Run ${run.number} ended (${reason}), ${status}${problem ? `: ${problem}` : ''}`;
    this.announce(status === 'complete' ? 'info' : 'warning', 'engine', text);
    run.endReason = reason;
    return final;
  }
}
