import { EventEmitter } from 'node:events';
import { SHARE_ENV, Worker } from 'node:worker_threads';
import type { AnalysisRequest, AnalysisSnapshot } from '../../common/review/analysis.js';
import { messageOf } from '../../common/text/errors.js';
import { HistogramSet, type HistogramSpec } from '../../common/histograms/histogram.js';
import type { AlignmentMethod } from '../../common/telescope/telescope.js';
import { compiledPath } from '../runtime/paths.js';

export const REPORT_PERIOD_MS = 200;

export type JobCommand = { kind: 'stop' } | { kind: 'align'; method: AlignmentMethod };

export type JobReport =
  | { kind: 'snapshot'; snapshot: AnalysisSnapshot }
  /** The sums lie in shared memory, so they keep filling after this message. */
  | { kind: 'histograms'; specs: readonly HistogramSpec[]; sums: Float64Array };

export function firstSnapshot(request: AnalysisRequest): AnalysisSnapshot {
  return {
    mode: request.source.kind === 'simulation' ? 'SIMULATION' : 'REPLAY',
    pipeline: 'telescope',
    phase: 'reading',
    progress: 0,
    elapsedS: 0,
    pass: 0,
    timing: null,
    geometry: null,
    summary: null,
    figures: [],
    trigger: null,
    alignment: null,
    alarms: [],
    notes: [],
    error: null,
  };
}

/** One analysis on a thread of its own, so that the engine stays responsive. Reports five times a second. */
export class AnalysisJob extends EventEmitter<{ snapshot: [AnalysisSnapshot] }> {
  snapshot: AnalysisSnapshot;
  histograms = new HistogramSet([], new Float64Array(0));
  /** Never rejects: a failure is a snapshot in phase `failed`. */
  readonly finished: Promise<AnalysisSnapshot>;
  private readonly worker: Worker;

  constructor(readonly request: AnalysisRequest) {
    super();
    this.snapshot = firstSnapshot(request);
    this.worker = new Worker(compiledPath('main/analysis/analysis.worker.js'), { workerData: request, env: SHARE_ENV });
    this.worker.on('message', (report: JobReport) => {
      if (report.kind === 'histograms') this.histograms = new HistogramSet(report.specs, report.sums);
      else this.publish(report.snapshot);
    });
    this.worker.on('error', (error) =>
      this.publish({ ...this.snapshot, phase: 'failed', error: { message: messageOf(error), isInput: false } }),
    );
    this.finished = new Promise((resolve) => this.worker.once('exit', () => resolve(this.snapshot)));
  }

  /** Aligns on the first part of the data; if that converges, analyses again from the start with the new constants. */
  align(method: AlignmentMethod): void {
    this.worker.postMessage({ kind: 'align', method } satisfies JobCommand);
  }

  /** Ends early, keeping what has been analysed. */
  stop(): Promise<AnalysisSnapshot> {
    this.worker.postMessage({ kind: 'stop' } satisfies JobCommand);
    return this.finished;
  }

  private publish(snapshot: AnalysisSnapshot): void {
    this.snapshot = snapshot;
    this.emit('snapshot', snapshot);
  }
}
