import type { AnalysisRequest, AnalysisSnapshot } from '../../common/review/analysis.js';
import { InputError, messageOf } from '../../common/text/errors.js';
import { withAnalysedShare } from '../../common/runs/sampling.js';
import type { AlignmentMethod } from '../../common/telescope/telescope.js';
import type { Alarm } from '../../common/runs/trigger.js';
import type { HitSource, SourcePacket } from '../formats/hit-source.js';
import { telescopeFigures } from '../pipelines/telescope/figures.js';
import type { TelescopeSetup } from '../pipelines/telescope/model.js';
import { TelescopePipeline } from '../pipelines/telescope/pipeline.js';
import { summarise } from '../pipelines/telescope/summary.js';
import type { Backend } from '../dataplane/backends/backend.js';
import { nowMs } from '../runtime/clock.js';
import { PulledSource } from '../dataplane/rings/packet-source.js';
import { Trigger, type TriggerOptions } from '../dataplane/batch/trigger.js';
import { alignOnThread } from '../pipelines/telescope/offline/alignment-thread.js';
import { openAnalysisBackend } from './analysis-backend.js';
import { firstSnapshot, type JobReport, REPORT_PERIOD_MS } from './analysis-job.js';
import { misalignmentAlarm } from '../pipelines/telescope/offline/misalignment-alarm.js';
import { type OpenedSource, openSource } from './open-source.js';
import { PacedSource } from './paced-source.js';

/** For the progress bar only. */
const TYPICAL_ALIGNMENT_ITERATIONS = 8;

/** The course of one analysis: open the input, align if asked, and track; and again after each further alignment. */
export class Analysis {
  private readonly snapshot: AnalysisSnapshot;
  private readonly startMs = nowMs();
  private readonly stopping = new AbortController();
  private wantedAlignment: AlignmentMethod | undefined;
  /** Once set it stays: a later fit that fails leaves the good constants in use. */
  private hasAligned = false;
  private backend: Backend | undefined;
  private readonly triggerAlarms: Alarm[] = [];
  private pass: { trigger: Trigger; pipeline: TelescopePipeline; setup: TelescopeSetup; sinceMs: number } | undefined;

  constructor(
    private readonly request: AnalysisRequest,
    private readonly report: (report: JobReport) => void,
  ) {
    this.snapshot = firstSnapshot(request);
    this.wantedAlignment = request.align ? request.alignmentMethod : undefined;
  }

  async run(): Promise<void> {
    const { snapshot } = this;
    const { signal } = this.stopping;
    const timer = setInterval(() => this.publish(), REPORT_PERIOD_MS);
    let source: OpenedSource | undefined;
    try {
      this.backend = await openAnalysisBackend(this.request);
      source = await openSource(this.request, { signal, onProgress: (share) => (snapshot.progress = share) });
      await this.analyse(source, this.backend);
      snapshot.phase = signal.aborted ? 'stopped' : 'complete';
    } catch (error) {
      snapshot.phase = signal.aborted ? 'stopped' : 'failed';
      if (!signal.aborted) snapshot.error = { message: messageOf(error), isInput: error instanceof InputError };
    }
    clearInterval(timer);
    this.publish();
    source?.hits.close();
    this.backend?.dispose();
  }

  stop(): void {
    this.stopping.abort();
    this.pass?.trigger.stop();
  }

  align(method: AlignmentMethod): void {
    if (this.snapshot.phase === 'aligning') return;
    this.wantedAlignment = method;
    this.pass?.trigger.stop();
  }

  private async analyse(source: OpenedSource, backend: Backend): Promise<void> {
    const { snapshot, request } = this;
    const { signal } = this.stopping;
    const { geometry, hits } = source;
    const misalignmentUm = request.settings.misalignmentUm ?? source.misalignmentUm;
    const stated = source.replay?.telescope ?? {
      geometry,
      timing: hits.timing,
      settings: { ...request.settings, misalignmentUm },
    };
    let setup: TelescopeSetup = stated;
    snapshot.geometry = geometry;
    snapshot.timing = hits.timing;
    snapshot.recording = source.replay?.recording;
    snapshot.notes = hits.notes;
    snapshot.damage = hits.damage;
    do {
      if (this.wantedAlignment) setup = await this.alignSample(setup, hits, this.wantedAlignment);
      if (signal.aborted) return;
      this.backend = backend = await this.track(setup, setup !== stated, source, backend);
    } while (this.wantedAlignment && !signal.aborted);
  }

  /** Returns the setup to go on with: the old one, unless the alignment converges. */
  private async alignSample(setup: TelescopeSetup, hits: HitSource, method: AlignmentMethod): Promise<TelescopeSetup> {
    const { snapshot } = this;
    this.wantedAlignment = undefined;
    Object.assign(snapshot, { phase: 'aligning', progress: 0, alignment: null });
    this.publish();
    const { signal } = this.stopping;
    try {
      for await (const report of alignOnThread(setup, hits, method, signal)) {
        snapshot.alignment = report;
        snapshot.progress = 1 - Math.exp((-2 * report.iterations.length) / TYPICAL_ALIGNMENT_ITERATIONS);
        if (report.status !== 'converged') continue;
        // The last pass used the old constants, and must not be reported beside the new ones.
        this.pass = undefined;
        this.hasAligned = true;
        snapshot.summary = null;
        snapshot.figures = [];
        const settings = this.request.source.kind === 'run' ? setup.settings : this.request.settings;
        return { ...setup, geometry: report.after, settings };
      }
    } catch (error) {
      const reason = signal.aborted ? 'It was stopped before it had converged.' : messageOf(error);
      snapshot.alignment &&= { ...snapshot.alignment, status: 'failed', reason };
      throw error;
    }
    return setup;
  }

  /** One pass over the hits. Returns the back end that it ended on. */
  private async track(
    setup: TelescopeSetup,
    isAligned: boolean,
    source: OpenedSource,
    backend: Backend,
  ): Promise<Backend> {
    const { snapshot } = this;
    const options = {
      backend,
      settings: this.request.trigger,
      onAlarm: (alarm: Alarm) => this.triggerAlarms.push(alarm),
    };
    const onProgress = (share: number): void => void (snapshot.progress = share);
    const { trigger, pipeline } = source.replay
      ? source.replay.createPass(options, isAligned ? setup.geometry : undefined, onProgress)
      : createPass(options, setup, source, onProgress);
    this.pass = { trigger, pipeline, setup, sinceMs: Date.now() };
    Object.assign(snapshot, { phase: 'tracking', progress: 0, geometry: setup.geometry, pass: snapshot.pass + 1 });
    this.report({ kind: 'histograms', specs: trigger.histograms.specs, sums: trigger.histograms.sums });
    await trigger.run();
    return trigger.backend;
  }

  private publish(): void {
    const { snapshot, pass } = this;
    snapshot.elapsedS = (nowMs() - this.startMs) / 1000;
    if (pass) {
      snapshot.summary = summarise(pass.pipeline.model, pass.trigger.histograms, pass.trigger.detectorTimeS);
      snapshot.figures = withAnalysedShare(
        telescopeFigures(snapshot.summary),
        this.stopping.signal.aborted ? snapshot.progress : 1,
      );
      snapshot.trigger = pass.trigger.status();
      const misaligned =
        !this.hasAligned && misalignmentAlarm(snapshot, pass.setup.settings.misalignmentUm, pass.sinceMs);
      snapshot.alarms = [...this.triggerAlarms, ...(misaligned ? [misaligned] : [])];
    }
    this.report({ kind: 'snapshot', snapshot });
  }
}

function createPass(
  options: Omit<TriggerOptions, 'pipeline' | 'source'>,
  setup: TelescopeSetup,
  { hits, durationMs }: OpenedSource,
  onProgress: (share: number) => void,
): { trigger: Trigger; pipeline: TelescopePipeline } {
  function* packets(): Generator<SourcePacket> {
    for (const packet of hits.packets()) {
      onProgress(packet.progress);
      yield packet;
    }
  }
  const pipeline = new TelescopePipeline(setup);
  const source = durationMs ? new PacedSource(packets(), durationMs) : new PulledSource(bytesOf(packets()));
  return { trigger: new Trigger({ ...options, pipeline, source }), pipeline };
}

function* bytesOf(packets: Iterable<SourcePacket>): Generator<Uint8Array> {
  for (const { bytes } of packets) yield bytes;
}
