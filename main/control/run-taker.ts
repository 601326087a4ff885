import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { access } from 'node:fs/promises';
import { join } from 'node:path';
import { type DeviceReading, readingsOf } from '../../common/devices/devices.js';
import type { AcquisitionStatus, RunEvent } from '../../common/runs/acquisition.js';
import { messageOf, sentences } from '../../common/text/errors.js';
import type { DisplayedEvent } from '../../common/runs/event-display.js';
import type { HistogramSet } from '../../common/histograms/histogram.js';
import type { CurrentRun } from '../../common/runs/run-control.js';
import { flagsOf, type RunEndReason, type RunLimits } from '../../common/runs/runs.js';
import { fullCount } from '../../common/runs/sampling.js';
import { modeOf, type Setup } from '../../common/setup/setup.js';
import { settlesWithin } from '../runtime/thread.js';
import type { StopOutcome, DeviceSet } from '../devices/device-set.js';
import { packHistograms } from '../campaign/store/histogram-table.js';
import { rawFileOf } from '../campaign/store/run-numbers.js';
import { countsOf, type RunBeginning, type RunEnding } from '../campaign/store/run-store.js';
import type { StoredSetup } from '../campaign/store/setup-store.js';
import { softwareVersion } from '../runtime/version.js';
import type { Catalogue } from './catalogue.js';
import type { DataPath, Detector } from './detector.js';
import { EventSampler } from './event-sampler.js';
import { finalReadings } from './final-readings.js';
import type { Announce } from './monitor.js';
import { emptyEnding } from './run-endings.js';
import type { StorageWatch } from './storage-watch.js';

const LIMIT_CHECK_MS = 20;
/** So that a crash leaves no raw file without its entry, unless the database is held. */
const ENTRY_WAIT_MS = 500;

type Untimed<Event> = Event extends unknown ? Omit<Event, 'atMs'> : never;

interface TakenRun {
  number: number;
  setup: Setup;
  /** Without them, the setup's hold, as they are at each moment. */
  givenLimits: RunLimits | undefined;
  startedAtMs: number;
  /** Milliseconds since 1970, counted on from the start: setting the computer's clock changes no run's length. */
  nowMs: () => number;
  events: RunEvent[];
  path: DataPath;
  devices: DeviceSet;
  sampler: EventSampler;
  /** The read-backs just before the devices were stopped. Absent if they never started. */
  readings?: DeviceReading[];
  endReason: RunEndReason | null;
  limitCheck?: NodeJS.Timeout;
  /** Its raw file was found to be gone. */
  hasLostFile?: boolean;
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
  if (maxEvents !== undefined && (fullCount(status, 'events')?.count ?? 0) >= maxEvents) return 'events';
  return status.recording.bytes >= (maxSizeB ?? Infinity) ? 'size' : null;
}

/** The course of a run: number, catalogue, raw file, devices; and the same backwards. `due` asks for its end. */
export class RunTaker extends EventEmitter<{ due: [RunEndReason] }> {
  /** The present run, else the last. */
  private run: TakenRun | null = null;
  private starting: Promise<void> | undefined;
  private stopping: Promise<void> | undefined;
  private devicesStopping: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly detector: Detector,
    private readonly catalogue: Catalogue,
    private readonly storage: StorageWatch,
    private readonly announce: Announce,
  ) {
    super();
    detector.on('message', ({ level, source, text }) => announce(level, source, text));
    detector.on('lost', (device) => {
      announce('warning', device, `The link to ${device} is lost`);
      this.note({ kind: 'link-lost', device });
    });
    detector.on('restored', (device, hadLostSettings) => {
      announce('info', device, `The link to ${device} is back${hadLostSettings ? '; it had lost settings' : ''}`);
      this.note({ kind: 'link-restored', device });
    });
  }

  get isActive(): boolean {
    return this.run?.endReason === null;
  }

  /** Of the run being taken; null between runs. */
  get activeNumber(): number | null {
    return this.run && this.isActive ? this.run.number : null;
  }

  /** A start or a stop goes on, perhaps behind a ramp-down that did not wait for it. */
  get isBusy(): boolean {
    return (this.starting ?? this.stopping) !== undefined;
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

  /** Of the present or last run. */
  get sampleEvents(): readonly DisplayedEvent[] {
    return this.run?.sampler.events ?? [];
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
      flags: flagsOf(events, this.status),
      endReason,
    };
  }

  /** A failure leaves no device running, and the run in the catalogue as incomplete. */
  start(stored: StoredSetup, givenLimits: RunLimits | undefined, signal: AbortSignal): Promise<void> {
    return (this.starting = this.open(stored, givenLimits, signal).finally(() => (this.starting = undefined)));
  }

  /**
   * Without a run, does nothing; joins a stop that is under way. If a device or the recording failed, throws once the
   * run is in the catalogue.
   */
  stop(reason: RunEndReason): Promise<void> {
    return (this.stopping ??= this.end(reason).finally(() => (this.stopping = undefined)));
  }

  async whenIdle(): Promise<void> {
    while (this.isBusy) await (this.starting ?? this.stopping)?.catch(() => {});
  }

  /** After `stop`: when no device sends any more, which is before the data are drained and on disk. */
  async whenDevicesStopped(): Promise<void> {
    await this.devicesStopping;
  }

  /** Ends a run whose raw file has been moved away, as into a desktop's bin. The recorder notices one that is deleted. */
  async checkRawFile(): Promise<void> {
    const { run } = this;
    if (run && this.isActive && !this.isBusy && (await this.hasLostFile(run))) run.hasLostFile = true;
  }

  /** The setup has changed. During a run, that is recorded with its time. */
  update(setup: Setup, events: Untimed<RunEvent>[]): void {
    const { run } = this;
    if (!run || !this.isActive) return;
    const timed = events.map((event) => ({ ...event, atMs: run.nowMs() }));
    run.setup = setup;
    run.path.changeSetup(setup, timed);
    this.keep(run, timed);
  }

  private async open(
    { setup, version }: StoredSetup,
    givenLimits: RunLimits | undefined,
    signal: AbortSignal,
  ): Promise<void> {
    const devices = await this.detector.connect(setup);
    const path = await this.detector.dataPath(setup);
    signal.throwIfAborted();
    const number = await this.catalogue.reserveNumber();
    const header = { run: number, startedAtMs: Date.now(), softwareVersion };
    const originMs = performance.now();
    const nowMs = (): number => header.startedAtMs + Math.round(performance.now() - originMs);
    const file = rawFileOf(number);
    const rawPath = join(this.catalogue.folder.root, file);
    const mode = modeOf(setup);
    const entry: RunBeginning = { ...header, mode, setupName: setup.name, setupVersion: version, files: [file] };
    await settlesWithin(this.catalogue.begin(entry), ENTRY_WAIT_MS);
    try {
      const busyThreadIds = setup.trigger.lowLatency ? await this.detector.busyThreadIds() : [];
      const decisionsTo = this.detector.decisionAddress(setup);
      await path.startRun({ ...header, setup, rawPath, decisionsTo, busyThreadIds });
    } catch (error) {
      const problem = `Run ${number} could not be recorded: ${messageOf(error).replace(/\.$/, '')}.`;
      const files = existsSync(rawPath) ? [file] : [];
      this.catalogue.finish(number, { ...emptyEnding('incomplete', 'fault', problem), files, endedAtMs: nowMs() });
      throw new Error(problem, { cause: error });
    }

    const run: TakenRun = {
      number,
      setup,
      givenLimits,
      startedAtMs: header.startedAtMs,
      nowMs,
      events: [],
      path,
      devices,
      sampler: new EventSampler(() => path.event()),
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
      const takenS = (performance.now() - takingSinceMs) / 1000;
      run.sampler.sampleIfDue(takenS);
      const reason = run.hasLostFile ? 'fault' : dueReason(limitsOf(run), takenS, path.status());
      if (reason) this.emit('due', reason);
    }, LIMIT_CHECK_MS);
    this.announce('info', 'engine', `Run ${number} started`);
  }

  private async end(reason: RunEndReason): Promise<void> {
    const stopDevices = async (): Promise<[TakenRun, StopOutcome] | undefined> => {
      await this.starting?.catch(() => {});
      const { run } = this;
      if (!run || !this.isActive) return undefined;
      clearInterval(run.limitCheck);
      run.readings = readingsOf(run.devices.statuses);
      return [run, await (await this.detector.connect(run.setup)).stop()];
    };
    const stopped = stopDevices();
    this.devicesStopping = stopped.catch(() => {});
    const [run, outcome] = (await stopped) ?? [];
    if (!run || !outcome) return;
    const failures = await this.close(run, reason, outcome);
    if (failures.length > 0) throw new Error(`Run ${run.number} has ended. ${failures.join(' ')}`);
  }

  /** Records something that happened during the run. */
  note(untimed: Untimed<RunEvent>): void {
    const { run } = this;
    if (!run || !this.isActive) return;
    const event = { ...untimed, atMs: run.nowMs() };
    run.path.note(event);
    this.keep(run, [event]);
  }

  /** A trip loses no packet, so the run's status would not tell of it. */
  private noteTrips({ events }: TakenRun): void {
    for (const { name, conditions } of this.detector.statuses) {
      if (!conditions.some(({ code }) => code.endsWith('-trip'))) continue;
      const isNoted = events.some((event) => event.kind === 'supply-trip' && event.device === name);
      if (!isNoted) this.note({ kind: 'supply-trip', device: name });
    }
  }

  private keep(run: TakenRun, events: RunEvent[]): void {
    run.events.push(...events);
    this.catalogue.saveEvents(run.number, run.events);
  }

  /** A file that has moved with the whole campaign is not lost. */
  private async hasLostFile({ number }: TakenRun): Promise<boolean> {
    const path = join(this.catalogue.folder.root, rawFileOf(number));
    const isMissing = (): Promise<boolean> =>
      access(path).then(
        () => false,
        ({ code }: NodeJS.ErrnoException) => code === 'ENOENT',
      );
    if (!(await isMissing())) return false;
    // The second look is sure to have begun after the file was missed.
    await this.storage.look().then(() => this.storage.look());
    return !this.storage.isMoved && isMissing();
  }

  /** Returns what has failed. */
  private async close(run: TakenRun, reason: RunEndReason, { sent, failures }: StopOutcome): Promise<string[]> {
    // Draining and closing take no data, and can take seconds.
    const endedAtMs = run.nowMs();
    const { problems, final, ...stopped } = await run.path.stopRun({
      sent,
      reason,
      drainTimeoutMs: 1000 * run.setup.run.drainTimeoutS,
      isFaulty: reason === 'fault' || failures.length > 0,
    });
    const file = rawFileOf(run.number);
    const { error } = final.recording;
    const isLost = await this.hasLostFile(run);
    const loss = isLost && error === null ? [`Its raw file ${file} was deleted or moved away.`] : [];
    const status = isLost ? 'incomplete' : stopped.status;
    const problem = sentences(...failures, ...loss, ...problems) || null;
    const ending = {
      status,
      problem,
      endReason: reason,
      endedAtMs,
      files: [file],
    } satisfies Partial<RunEnding>;
    const [histograms, sampleEvents, readings] = await Promise.all([
      packHistograms(run.path.histograms),
      run.sampler.finish(),
      run.readings && finalReadings(run.readings, run.devices),
    ]);
    const contents = {
      flags: flagsOf(run.events, final),
      runEvents: run.events,
      acquisition: final,
      readings,
      ...countsOf(final),
    };
    this.catalogue.finish(run.number, { ...ending, ...contents }, histograms, sampleEvents);
    // A stream that lacks the last triggers may show it only now, when no alarm can.
    for (const { code, what } of final.conditions) if (code === 'out-of-step') this.announce('warning', 'engine', what);
    const text = `Run ${run.number} ended (${reason}), ${status}${problem ? `: ${problem}` : ''}`;
    this.announce(status === 'complete' ? 'info' : 'warning', 'engine', text);
    run.endReason = reason;
    return [...(error ? [`The recording failed: ${error.replace(/\.$/, '')}.`] : []), ...loss, ...failures];
  }
}
