import { EventEmitter } from 'node:events';
import type { AcquisitionStatus, RunEvent, RunStatus } from '../../../common/runs/acquisition.js';
import { messageOf } from '../../../common/text/errors.js';
import type { DisplayedEvent } from '../../../common/runs/event-display.js';
import type { HistogramSet } from '../../../common/histograms/histogram.js';
import type { Setup } from '../../../common/setup/setup.js';
import type { BackendChoice, TriggerSettings } from '../../../common/trigger/trigger.js';
import type { Address, DataLink } from '../../dataplane/data-link.js';
import { RAW_FORMAT_VERSION, type RunRecord } from '../../formats/raw/records.js';
import { nowMs, sharedNowMs } from '../../runtime/clock.js';
import { reserveCores } from '../../runtime/cores.js';
import { LinkRings } from '../../dataplane/rings/link-rings.js';
import { definitionOf } from '../../pipelines/definitions.js';
import { PacketRing } from '../../dataplane/rings/packet-ring.js';
import { composeStatus, problemsOf, type RunReports } from './accounts.js';
import { ReceiverPool } from '../../dataplane/receive/receiver-pool.js';
import { ReconstructionThread } from './reconstruction-thread.js';
import type { Recorder } from '../../dataplane/record/recorder.js';
import { Thread } from '../../runtime/thread.js';

const REFRESH_PERIOD_MS = 200;
/** What is left of an interrupted run's accounts is at most this old. */
const ACCOUNTS_PERIOD_MS = 10_000;
/** What may wait on each link. More links than `FULL_SIZE_LINKS` share what these would have. */
const RECORDING_RING_BYTES = 2 ** 26;
const ANALYSIS_RING_BYTES = 2 ** 25;
const FULL_SIZE_LINKS = 4;
const SELECTION_RING_BYTES = 2 ** 24;

export interface AcquisitionOptions {
  links: DataLink[];
  backend: BackendChoice;
  /** Its threads are to pause as seldom as they can, which costs memory. */
  isLowLatency?: boolean;
  /** Beyond this size, writes to a raw file fail as they do on a full disk. For rehearsals and tests. */
  maxFileB?: number;
  analysisRingBytes?: number;
}

export interface StartOptions {
  run: number;
  setup: Setup;
  /** In a folder that exists. */
  rawPath: string;
  startedAtMs: number;
  softwareVersion: string;
  campaignId?: string;
  decisionsTo?: Address;
  /** Threads of emulators that busy-wait during the run. */
  busyThreadIds?: number[];
}

export interface StopOptions {
  /** By source. One that is left out is not waited for, and makes the run incomplete. */
  sent: Record<string, number>;
  /** For packets on their way. A reconstruction that lags gets as long again. */
  drainTimeoutMs: number;
  reason: string;
  isFaulty: boolean;
}

export interface StoppedRun {
  status: Extract<RunStatus, 'complete' | 'incomplete'>;
  problems: string[];
  final: AcquisitionStatus;
}

interface Rings {
  packets: LinkRings;
  selection: PacketRing;
}

interface ActiveRun {
  startedAtMs: number;
  /** The start on this thread's clock, and on that of the packets. */
  origin: { elapsedMs: number; arrivalMs: number };
  changes: number;
  timers: NodeJS.Timeout[];
  releaseCores?: () => Promise<void>;
}

/**
 * The data path of live runs: threads that receive, one that records and one that reconstructs, joined by rings.
 * Sockets, threads and rings serve one run after another. `recorder-failed` comes at most once a run, with the reason.
 */
export class Acquisition extends EventEmitter<{ 'recorder-failed': [message: string] }> {
  /** By device. */
  ports: Record<string, number> = {};
  private readonly receiver: ReceiverPool;
  private recorder = startRecorder();
  private readonly reconstruction: ReconstructionThread;
  private rings: Rings;
  private reports: RunReports;
  private active: ActiveRun | undefined;
  private refreshing: Promise<void> | undefined;

  static async open(options: AcquisitionOptions): Promise<Acquisition> {
    const acquisition = new Acquisition(options);
    try {
      acquisition.ports = await acquisition.receiver.listen();
      await acquisition.reconstruction.open();
    } catch (error) {
      await acquisition.close();
      throw error;
    }
    return acquisition;
  }

  private constructor(private readonly options: AcquisitionOptions) {
    super();
    this.receiver = new ReceiverPool(options.links, options.isLowLatency);
    this.reconstruction = new ReconstructionThread(options.backend, options.isLowLatency ?? false);
    this.rings = newRings(options);
    this.reports = { run: 0, elapsedS: 0, isRecording: false, links: options.links, error: null };
  }

  /** Of the present or last run, in shared memory that the next run clears and uses again. */
  get histograms(): HistogramSet {
    return this.reconstruction.histograms;
  }

  /** Never overwrites a file. Resolves when the header is on disk and packets may come. */
  async startRun({ rawPath, decisionsTo, busyThreadIds = [], ...header }: StartOptions): Promise<void> {
    if (this.active) throw new Error(`Run ${this.reports.run} is still going`);
    if (this.receiver.death) throw new Error(`No packets can be received (${this.receiver.death.message})`);
    if (this.recorder.death) this.recorder = startRecorder();
    if (!(await this.reconstruction.letGo())) this.rings = newRings(this.options);
    const { links, maxFileB } = this.options;
    const { packets, selection } = this.rings;
    for (const ring of [packets, selection]) ring.reset();
    const { run, setup } = header;
    const selections = setup.recording.keep === 'triggered' ? selection.memory : undefined;
    const isOff = setup.recording.keep === 'nothing';
    const ageMs = Date.now() - header.startedAtMs;
    const origin = { elapsedMs: nowMs() - ageMs, arrivalMs: sharedNowMs() - ageMs };
    const described = links.map(({ device, format, sources }) => ({ device, format, sources }));
    await this.recorder.call('start', {
      rawPath,
      header: { formatVersion: RAW_FORMAT_VERSION, ...header, links: described },
      originMs: origin.arrivalMs,
      packets: packets.memory,
      selections,
      thinner: selections && definitionOf(setup.pipeline.kind).thinning?.module,
      maxFileB,
    });
    this.reports = { run, elapsedS: 0, isRecording: !isOff, isOff, links, error: null };
    await this.reconstruction.start({ setup, links, packets: packets.memory, selections, decisionsTo });
    const active: ActiveRun = { startedAtMs: header.startedAtMs, origin, changes: 0, timers: [] };
    try {
      active.releaseCores = await this.startReceiving(setup.trigger, busyThreadIds);
    } catch (error) {
      // The recorder and the reconstruction would otherwise go on reading the next run's rings.
      this.active = active;
      await this.stopRun({ sent: {}, drainTimeoutMs: 0, reason: 'fault', isFaulty: true });
      throw error;
    }
    active.timers.push(
      setInterval(() => void this.refresh(), REFRESH_PERIOD_MS),
      setInterval(() => this.record({ kind: 'accounts', accounts: this.status() }), ACCOUNTS_PERIOD_MS),
    );
    this.active = active;
    await this.refresh();
  }

  /** Of the present or last run, at most a fifth of a second old. */
  status(): AcquisitionStatus {
    return composeStatus(this.reports, this.reconstruction.report);
  }

  /** A recent event of the present or last run. */
  event(): Promise<DisplayedEvent | null> {
    return this.reconstruction.event();
  }

  /** Takes the GPU away, as a failing driver would. For rehearsals and tests. */
  loseGpu(): Promise<void> {
    return this.reconstruction.loseGpu();
  }

  /** Records the new setup and the events that describe it. The reconstruction uses it from its next batch on. */
  changeSetup(setup: Setup, events: RunEvent[]): void {
    const { active } = this;
    if (!active) return;
    const change = ++active.changes;
    this.record({ kind: 'setup', change, arrivalMs: sharedNowMs() - active.origin.arrivalMs, setup });
    for (const event of events) this.note(event);
    void this.reconstruction.swap(setup).then((atEvent) => {
      if (atEvent !== undefined && this.active === active) this.record({ kind: 'swap', change, atEvent });
    });
  }

  note(event: RunEvent): void {
    this.record({ kind: 'event', event });
  }

  /** Stop the devices first. Faults come back as `problems`, never as a rejection. */
  async stopRun({ sent, drainTimeoutMs, reason, isFaulty }: StopOptions): Promise<StoppedRun> {
    const { active, reports, receiver, recorder } = this;
    if (!active) throw new Error('No run is going');
    const elapsedS = (nowMs() - active.origin.elapsedMs) / 1000;
    await receiver.stop(sent, drainTimeoutMs);
    this.rings.packets.close();
    await this.reconstruction.finish(drainTimeoutMs);
    await active.releaseCores?.();
    await recorder.call('drain').catch(() => undefined);
    active.timers.forEach(clearInterval);
    await this.refreshing;
    await this.refresh();
    this.active = undefined;
    Object.assign(reports, { elapsedS, isRecording: false, sent });

    const verdict = (): StoppedRun => {
      const final = this.status();
      const problems = problemsOf(final, reports.links);
      return { status: isFaulty || problems.length > 0 ? 'incomplete' : 'complete', problems, final };
    };
    try {
      // Not by the computer's clock, which may have been set meanwhile.
      const endedAtMs = active.startedAtMs + Math.round(1000 * elapsedS);
      reports.recorder = await recorder.call('close', { endedAtMs, reason, ...verdict() });
      reports.error ??= reports.recorder.error;
    } catch (error) {
      reports.error ??= messageOf(error);
    }
    return verdict();
  }

  /** A run that is still going is closed as incomplete. */
  async close(): Promise<void> {
    if (this.active) await this.stopRun({ sent: {}, drainTimeoutMs: 0, reason: 'closed', isFaulty: true });
    await Promise.all([this.receiver.terminate(), this.recorder.terminate(), this.reconstruction.close()]);
  }

  /** Returns the way to give back the cores that it reserves. */
  private async startReceiving(trigger: TriggerSettings, otherBusyIds: number[]): Promise<ActiveRun['releaseCores']> {
    const { warmedUp } = this.reconstruction;
    const { run, isOff } = this.reports;
    const task = { run, rings: this.rings.packets.memory, isRecorded: !isOff };
    if (warmedUp) await this.receiver.warmUp(warmedUp.packet, task.isRecorded);
    const receiverIds = await this.receiver.start(task, trigger.lowLatency);
    if (!warmedUp || !trigger.reserveCores) return undefined;
    return reserveCores([...warmedUp.busyThreadIds, ...receiverIds, ...otherBusyIds]);
  }

  /** A dead recorder is noticed by `refresh`. */
  private record(record: RunRecord): void {
    if (this.active) this.recorder.call('note', record).catch(() => undefined);
  }

  private refresh(): Promise<void> {
    this.reconstruction.refresh();
    return (this.refreshing ??= this.askThreads().finally(() => (this.refreshing = undefined)));
  }

  private async askThreads(): Promise<void> {
    const { reports, active } = this;
    if (active) reports.elapsedS = (nowMs() - active.origin.elapsedMs) / 1000;
    let failure: string | null;
    try {
      // In this order, no more is recorded than received.
      const recorder = await this.recorder.call('report').catch(() => reports.recorder);
      Object.assign(reports, { recorder, receiver: await this.receiver.report() });
      failure = recorder?.error ?? (this.recorder.death ? `the recorder died (${this.recorder.death.message})` : null);
    } catch (error) {
      failure = `the receiver died (${messageOf(error)})`;
    }
    if (failure === null || reports.error !== null) return;
    reports.error = failure;
    this.emit('recorder-failed', failure);
  }
}

function newRings({ links, analysisRingBytes }: AcquisitionOptions): Rings {
  const share = 2 ** -Math.max(0, Math.ceil(Math.log2(links.length / FULL_SIZE_LINKS)));
  const packets = LinkRings.allocate(links.length, {
    analysisBytes: analysisRingBytes ?? share * ANALYSIS_RING_BYTES,
    recordingBytes: share * RECORDING_RING_BYTES,
  });
  packets.takeMemory();
  return { packets, selection: PacketRing.allocate(SELECTION_RING_BYTES) };
}

function startRecorder(): Thread<Recorder> {
  return new Thread('main/dataplane/record/recorder.worker.js');
}
