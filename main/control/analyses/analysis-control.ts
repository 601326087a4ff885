import { EventEmitter } from 'node:events';
import type { Logger } from 'pino';
import { withoutTables } from '../../../common/geometry/plane-constants.js';
import type { HistogramSpec } from '../../../common/histograms/histogram.js';
import type { AnalysisRequest, AnalysisSnapshot } from '../../../common/review/analysis.js';
import { isRemovable } from '../../../common/review/removal.js';
import type { DisplayedEvent } from '../../../common/runs/event-display.js';
import type { AlignmentMethod, EtaChoice } from '../../../common/planes/alignment.js';
import { InputError, messageOf } from '../../../common/text/errors.js';
import type { AnalysisJob } from '../../analysis/analysis-job.js';
import type { NumberedRequest } from '../../analysis/analysis.js';
import { completeRequest } from '../../analysis/analysis-settings.js';
import { firstSnapshot } from '../../analysis/first-snapshot.js';
import type { AnalysisEntry, AnalysisStore } from '../../campaign/store/analysis-store.js';
import type { Histogram } from '../../campaign/store/histogram-table.js';
import { definitionOf } from '../../pipelines/definitions.js';
import { softwareVersion } from '../../runtime/version.js';
import { Refusal } from '../refusal.js';

export type Job = Pick<AnalysisJob, 'snapshot' | 'histograms' | 'events' | 'finished' | 'align' | 'stop'> & {
  on(event: 'snapshot', listener: (snapshot: AnalysisSnapshot) => void): unknown;
};

export interface CurrentAnalysis {
  id: number;
  request: AnalysisRequest;
  snapshot: AnalysisSnapshot;
}

export type AnalysisRecord = AnalysisEntry & CurrentAnalysis;

export function hasEnded({ phase }: AnalysisSnapshot): boolean {
  return phase === 'complete' || phase === 'stopped' || phase === 'failed';
}

/** For the log, and for what clients are sent five times a second. */
function withoutLargeParts(request: AnalysisRequest): AnalysisRequest {
  const { source } = request;
  if (source.kind !== 'run' || !source.geometry) return request;
  return { ...request, source: { ...source, geometry: withoutTables(source.geometry) } };
}

function asFailed(snapshot: AnalysisSnapshot, message: string): AnalysisSnapshot {
  return { ...snapshot, phase: 'failed', error: { message, isInput: false } };
}

/**
 * Runs one analysis at a time and stores each; answers for live and stored ones alike.
 * A final phase is announced only once the result is stored, so whoever sees it may start the next.
 */
export class AnalysisControl extends EventEmitter<{ change: [] }> {
  /** The running analysis, else the last that this engine ran. */
  current: CurrentAnalysis | null = null;
  /** Kept after its end, so that its plots need no trip to the store. */
  private job: Job | null = null;
  private stored: Promise<void> = Promise.resolve();
  private isClosed = false;

  constructor(
    private readonly store: AnalysisStore,
    private readonly createJob: (request: NumberedRequest) => Job,
    private readonly log: Logger,
  ) {
    super();
    // One listener per watching client.
    this.setMaxListeners(0);
  }

  start(given: AnalysisRequest): { id: number } {
    if (this.isClosed) throw new Refusal('wrong-state', 'The engine is shutting down.');
    if (this.running) {
      throw new Refusal('busy', `Analysis ${this.running.id} is still running. Stop it, or wait for it to end.`);
    }
    // An analysis that is repeated must not write its files again.
    const { tableFiles, ...request } = completeRequest(given);
    if (tableFiles && request.natsUrl !== undefined)
      throw new InputError('tableFiles', 'NATS workers send no rows back', 'Leave one of the two out');
    const id = this.store.begin(request, softwareVersion);
    const shown = withoutLargeParts(request);
    this.log.info({ id, request: shown }, 'analysis started');
    const job = (this.job = this.createJob({ ...request, tableFiles, id }));
    const publish = (snapshot: AnalysisSnapshot): void => {
      this.current = { id, request: shown, snapshot };
      this.emit('change');
    };
    publish(firstSnapshot(request));
    job.on('snapshot', (snapshot) => hasEnded(snapshot) || publish(snapshot));
    this.stored = this.storeWhenFinished(id, job).then(publish);
    return { id };
  }

  /** Resolves when the result is stored. With an id, stops nothing but that analysis. */
  async stop(id?: number): Promise<void> {
    if (!this.running || (id !== undefined && id !== this.running.id)) return;
    await Promise.all([this.job?.stop(), this.stored]);
  }

  /** By default the running analysis, else the last that this engine ran. Refuses one that has nothing to align. */
  async toAlign(id = this.current?.id): Promise<AnalysisRecord> {
    if (id === undefined) throw new Refusal('wrong-state', 'There is nothing to align. Start an analysis first.');
    // One that has ended takes no more requests, although it counts as running until it is stored.
    if (this.job && this.running?.id === id && hasEnded(this.job.snapshot)) await this.stored;
    const record = this.get(id);
    const { pipeline } = record.snapshot;
    // A replay that has yet to read its run keeps the request until it has.
    if (pipeline === '' ? this.running?.id === id : definitionOf(pipeline).planes?.alignment) return record;
    const reason = pipeline === '' ? 'has not read its run' : `(${definitionOf(pipeline).title}) has nothing to align`;
    throw new Refusal('wrong-state', `Analysis ${id} ${reason}.`);
  }

  /** Aligns the analysis if it is running; one that has ended is repeated, with alignment, as a new one. */
  align(method: AlignmentMethod, { id, request, snapshot }: CurrentAnalysis, eta?: EtaChoice): { id: number } {
    const steps = { ...(eta !== 'only' && { align: true, alignmentMethod: method }), ...(eta && { eta: true }) };
    if (this.running?.id !== id) return this.start({ ...request, ...steps });
    if (snapshot.phase === 'aligning') throw new Refusal('busy', `Analysis ${id} is aligning already.`);
    this.job?.align(method, eta);
    return { id };
  }

  /** Refuses an analysis that has a result, or may yet have one. */
  async remove(id: number): Promise<void> {
    const { status } = this.get(id);
    if (!isRemovable(status)) {
      const rule = 'Only failed and interrupted analyses can be removed; results stay in the campaign.';
      throw new Refusal('wrong-state', `Analysis ${id} is ${status}. ${rule}`);
    }
    await this.store.remove(id);
    this.log.info({ id, status }, 'analysis removed');
    if (this.current?.id !== id) return;
    this.current = this.job = null;
    this.emit('change');
  }

  markInterrupted(): void {
    for (const id of this.store.markInterrupted()) this.log.warn({ id }, 'analysis was interrupted');
  }

  get(id: number): AnalysisRecord {
    const stored = this.store.get(id);
    if (!stored) throw new Refusal('not-found', `This campaign has no analysis ${id}.`);
    // The database shows the end a moment before it is announced here.
    if (this.running?.id === id)
      return { ...stored, status: 'running', endedAtMs: null, snapshot: this.running.snapshot };
    const snapshot = this.current?.id === id ? this.current.snapshot : stored.snapshot;
    if (snapshot) return { ...stored, snapshot };
    const empty = firstSnapshot(stored.request);
    if (stored.status === 'running') return { ...stored, snapshot: empty };
    return { ...stored, snapshot: asFailed(empty, 'Interrupted: its process ended before a result was stored.') };
  }

  histogramSpecs(id: number): HistogramSpec[] {
    if (this.job && this.current?.id === id) return [...this.job.histograms.specs];
    return this.store.histogramSpecs(this.get(id).id);
  }

  async histogram(id: number, histogramId: string): Promise<Histogram | undefined> {
    if (this.job && this.current?.id === id) return this.job.histograms.find(histogramId);
    return this.store.histogram(id, histogramId);
  }

  /** `readStored` reads the database on another thread. */
  async sampleEvents(id: number, readStored: () => Promise<DisplayedEvent[]>): Promise<DisplayedEvent[]> {
    if (this.job && this.current?.id === id) return this.job.events;
    this.get(id);
    return readStored();
  }

  /** Stops and stores what runs, and starts nothing more. */
  close(): Promise<void> {
    this.isClosed = true;
    return this.stop();
  }

  get running(): CurrentAnalysis | null {
    return this.current && !hasEnded(this.current.snapshot) ? this.current : null;
  }

  private async storeWhenFinished(id: number, job: Job): Promise<AnalysisSnapshot> {
    const last = await job.finished;
    const snapshot = hasEnded(last) ? last : asFailed(last, 'The analysis thread ended without a result.');
    try {
      await this.store.finish(id, snapshot, job.histograms, job.events);
      this.log.info({ id, phase: snapshot.phase, error: snapshot.error, alarms: snapshot.alarms }, 'analysis ended');
      return snapshot;
    } catch (error) {
      this.log.error({ id, err: error }, 'analysis not stored');
      return asFailed(snapshot, `The result could not be stored: ${messageOf(error)}`);
    }
  }
}
