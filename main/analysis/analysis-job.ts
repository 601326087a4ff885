import { EventEmitter } from 'node:events';
import { HistogramSet } from '../../common/histograms/histogram.js';
import type { AnalysisRequest, AnalysisSnapshot } from '../../common/review/analysis.js';
import type { DisplayedEvent } from '../../common/runs/event-display.js';
import type { AlignmentMethod, EtaChoice } from '../../common/planes/alignment.js';
import { messageOf } from '../../common/text/errors.js';
import { Thread } from '../runtime/thread.js';
import type { AnalysisListener } from './analysis.js';
import type { AnalysisService } from './analysis.worker.js';
import { firstSnapshot } from './first-snapshot.js';

/** What has been found so far, as an `Analysis` reports it. */
export class AnalysisOutcome extends EventEmitter<{ snapshot: [AnalysisSnapshot] }> {
  snapshot: AnalysisSnapshot;
  histograms = new HistogramSet([], new Float64Array(0));
  events: DisplayedEvent[] = [];

  readonly listener: AnalysisListener = {
    snapshot: (snapshot) => void this.emit('snapshot', (this.snapshot = snapshot)),
    histograms: (specs, sums) => void ([this.histograms, this.events] = [new HistogramSet(specs, sums), []]),
    events: (events) => void (this.events = events),
  };

  constructor(readonly request: AnalysisRequest) {
    super();
    this.snapshot = firstSnapshot(request);
  }

  /** For a failure that the analysis could not report itself. */
  protected fail(error: unknown): void {
    this.listener.snapshot({ ...this.snapshot, phase: 'failed', error: { message: messageOf(error), isInput: false } });
  }
}

/** One analysis on a thread of its own, so that the engine stays responsive. Reports five times a second. */
export class AnalysisJob extends AnalysisOutcome {
  /** Never rejects: a failure is a snapshot in phase `failed`. */
  readonly finished: Promise<AnalysisSnapshot>;
  private readonly thread = new Thread<AnalysisService>('main/analysis/analysis.worker.js', this.listener);

  constructor(request: AnalysisRequest) {
    super(request);
    this.finished = this.run();
  }

  /** Aligns on the first part of the data; if that converges, analyses again from the start with the new constants. */
  align(method: AlignmentMethod, eta?: EtaChoice): void {
    this.thread.call('align', method, eta).catch(() => undefined);
  }

  /** Ends early, keeping what has been analysed. */
  stop(): Promise<AnalysisSnapshot> {
    this.thread.call('stop').catch(() => undefined);
    return this.finished;
  }

  private async run(): Promise<AnalysisSnapshot> {
    await this.thread.call('run', this.request).catch((error: unknown) => this.fail(error));
    // The call ends with the thread, which is never cut off: Dawn may still be winding up.
    await this.thread.call('close').catch(() => undefined);
    return this.snapshot;
  }
}
