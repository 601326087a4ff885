import { withoutTables } from '../../common/geometry/plane-constants.js';
import { histogramOffsets, type HistogramSpec } from '../../common/histograms/histogram.js';
import type { AnalysisRequest, AnalysisSnapshot } from '../../common/review/analysis.js';
import { type DisplayedEvent, MAX_SAMPLE_EVENTS } from '../../common/runs/event-display.js';
import { withAnalysedShare } from '../../common/runs/sampling.js';
import type { Alarm } from '../../common/trigger/trigger.js';
import type { AlignmentMethod, EtaChoice } from '../../common/planes/alignment.js';
import { InputError, messageOf } from '../../common/text/errors.js';
import type { Backend, Kernels } from '../dataplane/backends/backend.js';
import type { Trigger } from '../dataplane/batch/trigger.js';
import { definitionOf } from '../pipelines/definitions.js';
import type { MonitoredPipeline } from '../pipelines/live-pipeline.js';
import type { Alignment } from '../pipelines/pixel-planes.js';
import { nowMs } from '../runtime/clock.js';
import { AnalysisAligner } from './analysis-aligner.js';
import { openAnalysisBackend } from './analysis-backend.js';
import type { AnalysisInput } from './analysis-input.js';
import { firstSnapshot } from './first-snapshot.js';
import { openAnalysisInput } from './open-input.js';
import { triggerFor } from './runner.js';
import { TableFiles } from './tables/table-files.js';

const REPORT_PERIOD_MS = 200;

/** With the analysis's number in its campaign, for the files that it writes. */
export type NumberedRequest = AnalysisRequest & { id?: number };

export interface AnalysisListener {
  snapshot(snapshot: AnalysisSnapshot): void;
  /** A pass begins. Its sums lie in shared memory, and keep filling. */
  histograms(specs: readonly HistogramSpec[], sums: Float64Array): void;
  /** A few of the pass's events, for displays. */
  events(events: DisplayedEvent[]): void;
}

/** The course of one analysis: open the input, align if asked, and reconstruct; and again after each further alignment. */
export class Analysis {
  readonly snapshot: AnalysisSnapshot;
  /** What made it fail. */
  failure: unknown;
  private readonly startMs = nowMs();
  private readonly stopping = new AbortController();
  private alignment: Alignment | undefined;
  private readonly aligner: AnalysisAligner;
  /** It opens while the input is read and aligned. Undefined if it could not, which ends the analysis. */
  private backend: Promise<Backend | undefined> = Promise.resolve(undefined);
  private isBackendAwaited = false;
  private readonly alarms: Alarm[] = [];
  private readonly tables: TableFiles | undefined;
  private pass: { trigger: Trigger; pipeline: MonitoredPipeline; sinceMs: number } | undefined;

  constructor(
    private readonly request: NumberedRequest,
    private readonly listener: AnalysisListener,
  ) {
    this.snapshot = firstSnapshot(request);
    this.tables = request.tableFiles && new TableFiles(request.tableFiles, request.id);
    this.aligner = new AnalysisAligner(request, this.snapshot, this.stopping.signal, {
      onProgress: () => this.publish(),
      onConstants: () => this.forgetPass(),
    });
  }

  /** A failure is reported as a phase. `opened` stands in for the request's source. */
  async run(opened?: AnalysisInput): Promise<void> {
    const { snapshot } = this;
    const { signal } = this.stopping;
    const timer = setInterval(() => this.publish(), REPORT_PERIOD_MS);
    let input = opened;
    this.backend = openAnalysisBackend(this.request).catch((error: unknown) => void this.fail(error));
    try {
      this.tables?.create();
      if (this.aligner.wanted && snapshot.pipeline) definitionOf(snapshot.pipeline).planes?.alignment?.prepare?.();
      input ??= await openAnalysisInput(this.request, {
        signal,
        onProgress: this.noteProgress,
        onKernels: this.compileAhead,
        onGeometry: (geometry) => this.tables?.check(snapshot.pipeline, geometry),
      });
      this.tables?.check(input.pipeline, input.conditions().geometry);
      await this.analyse(input);
      this.tables?.close(snapshot);
    } catch (error) {
      this.fail(error);
    }
    const backend = await this.backend;
    snapshot.phase = snapshot.error ? 'failed' : signal.aborted ? 'stopped' : 'complete';
    clearInterval(timer);
    try {
      if (signal.aborted) this.tables?.discard(snapshot);
      this.publish({ isLast: true });
      input?.close?.();
    } finally {
      // Its threads would keep this one from ending.
      backend?.dispose();
    }
  }

  /** After `run`: until the back end has wound up, and the process may end. */
  async whenEnded(): Promise<void> {
    await (await this.backend)?.whenEnded?.();
  }

  stop(): void {
    this.stopping.abort();
    this.pass?.trigger.stop();
  }

  /** Does nothing for a pipeline that has no alignment. */
  align(method: AlignmentMethod, eta?: EtaChoice): void {
    if (this.snapshot.phase === 'aligning') return;
    this.aligner.wanted = { method, eta };
    if (this.alignment) this.pass?.trigger.stop();
  }

  private readonly noteProgress = (share: number): void => void (this.snapshot.progress = share);

  /** Only the first failure counts, and none after a stop. It ends whatever else is under way. */
  private fail(error: unknown): void {
    if (this.stopping.signal.aborted) return;
    this.failure = error;
    this.snapshot.error = { message: messageOf(error), isInput: error instanceof InputError };
    this.stopping.abort();
  }

  private async analyse(input: AnalysisInput): Promise<void> {
    const { signal } = this.stopping;
    const { pipeline, recording, marks, notes, damage, outOfStep, alarms = [] } = input;
    this.alarms.push(...alarms);
    this.snapshot.alarms = alarms;
    Object.assign(this.snapshot, { pipeline, recording, marks, notes, damage, outOfStep }, input.conditions());
    const alignment = (this.alignment = definitionOf(pipeline).planes?.alignment);
    do {
      if (alignment) await this.aligner.fit(alignment, input);
      if (signal.aborted) return;
      await this.reconstruct(input);
    } while (alignment && this.aligner.wanted && !signal.aborted);
  }

  /** A GPU compiles while the input is read and aligned, and the first pass then finds the kernels in its caches. */
  private readonly compileAhead = (create: () => Kernels): void => {
    if (this.request.natsUrl !== undefined) return;
    const compile = async (backend: Backend | undefined): Promise<void> => {
      if (backend?.identity.kind !== 'gpu' || this.isBackendAwaited || this.stopping.signal.aborted) return;
      const kernels = create();
      await backend.load(kernels, new Float64Array(histogramOffsets(kernels.histograms).length));
    };
    const opening = this.backend;
    // A failure comes up again in the pass.
    this.backend = opening.then(compile).then(
      () => opening,
      () => opening,
    );
  };

  /** The last pass used the old constants, and must not be reported beside the new ones. */
  private forgetPass(): void {
    this.pass = undefined;
    Object.assign(this.snapshot, { summary: null, figures: [] });
  }

  /** One pass over the data. */
  private async reconstruct(input: AnalysisInput): Promise<void> {
    const { snapshot, listener } = this;
    const aligned = this.aligner.geometry;
    const pass = await input.createPass({ aligned, onProgress: this.noteProgress, isDetailed: this.tables && true });
    const addRows = await this.tables?.open(snapshot, pass.last, input.conditions(aligned));
    this.isBackendAwaited = true;
    const backend = await this.backend;
    if (!backend) return;
    const events: DisplayedEvent[] = [];
    const trigger = triggerFor(pass, {
      backend,
      settings: this.request.trigger,
      onAlarm: (alarm) => this.alarms.push(alarm),
      onResults: (batch, results, { pipeline }) => {
        pass.onResults?.(batch, results);
        addRows?.(batch, results, pipeline);
        const reported = events.length;
        if (reported === MAX_SAMPLE_EVENTS) return;
        for (const event of pass.last.display?.(batch, results) ?? [])
          if (events.push(event) === MAX_SAMPLE_EVENTS) break;
        if (events.length > reported) listener.events(events);
      },
    });
    this.pass = { trigger, pipeline: pass.last, sinceMs: Date.now() };
    const started = { phase: 'tracking', progress: 0, pass: snapshot.pass + 1, settings: pass.settings };
    Object.assign(snapshot, input.conditions(aligned), started, { isAligned: aligned !== undefined });
    listener.histograms(trigger.histograms.specs, trigger.histograms.sums);
    const isOutdated = this.alignment && this.aligner.wanted;
    if (this.stopping.signal.aborted || isOutdated) trigger.stop();
    await trigger.run().finally(() => (this.backend = Promise.resolve(trigger.backend)));
    snapshot.notes = [...input.notes, ...(pass.closingNotes?.(trigger.histograms) ?? [])];
  }

  private publish({ isLast = false } = {}): void {
    const { snapshot, pass } = this;
    snapshot.elapsedS = (nowMs() - this.startMs) / 1000;
    if (pass) {
      const { trigger, pipeline } = pass;
      const summary = pipeline.summarise?.(trigger.histograms, trigger.detectorTimeS);
      const figures = pipeline.figures(trigger.histograms, trigger.detectorTimeS, summary);
      snapshot.summary = summary ?? null;
      snapshot.figures = withAnalysedShare(figures, this.stopping.signal.aborted ? snapshot.progress : 1);
      snapshot.trigger = trigger.status();
      const warning = !this.aligner.isPlaced && this.alignment?.warning(snapshot, pass.sinceMs);
      snapshot.alarms = [...this.alarms, ...(warning ? [warning] : [])];
    }
    const { geometry } = snapshot;
    this.listener.snapshot(isLast || !geometry ? snapshot : { ...snapshot, geometry: withoutTables(geometry) });
  }
}
