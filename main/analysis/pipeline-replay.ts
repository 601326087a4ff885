import type { AnalysisRequest, AnalysisSnapshot, RunSource } from '../../common/review/analysis.js';
import { InputError, messageOf } from '../../common/text/errors.js';
import { withAnalysedShare } from '../../common/runs/sampling.js';
import type { Setup } from '../../common/setup/setup.js';
import { livePipeline } from '../pipelines/live-pipelines.js';
import { notingDamage, readPackets, readRunSummary, type RunSummary } from '../formats/raw/read-run.js';
import { PIPELINE_DEFINITIONS } from '../pipelines/definitions.js';
import type { LivePipeline } from '../pipelines/live-pipeline.js';
import type { Backend } from '../dataplane/backends/backend.js';
import { nowMs } from '../runtime/clock.js';
import type { Trigger } from '../dataplane/batch/trigger.js';
import { openAnalysisBackend } from './analysis-backend.js';
import { firstSnapshot, type JobReport, REPORT_PERIOD_MS } from './analysis-job.js';
import { replayTrigger } from './replay-trigger.js';
import { recordingOf } from './run-replay.js';

/** The course of re-analysing a run of any pipeline but the telescope: one pass, with nothing to align. */
export class PipelineReplay {
  private readonly snapshot: AnalysisSnapshot;
  private readonly startMs = nowMs();
  private pass: { trigger: Trigger; pipeline: LivePipeline } | undefined;
  private isStopped = false;

  /** Undefined if the request is for the telescope's analysis, which also reports files that cannot be read. */
  static of(request: AnalysisRequest, report: (report: JobReport) => void): PipelineReplay | undefined {
    const { source } = request;
    try {
      if (source.kind !== 'run') return undefined;
      const run = readRunSummary(source.rawPath);
      return run.setup.pipeline.kind === 'telescope' ? undefined : new PipelineReplay(request, source, run, report);
    } catch {
      return undefined;
    }
  }

  private constructor(
    private readonly request: AnalysisRequest,
    private readonly source: RunSource,
    private readonly recorded: RunSummary,
    private readonly report: (report: JobReport) => void,
  ) {
    const { run, status, problems, setup } = recorded;
    const notes = status === 'complete' ? [] : [`Run ${run} is ${status}.`, ...problems.map((text) => `${text}.`)];
    this.snapshot = {
      ...firstSnapshot(request),
      pipeline: setup.pipeline.kind,
      notes,
      recording: recordingOf(recorded),
    };
  }

  async run(): Promise<void> {
    const { snapshot } = this;
    const timer = setInterval(() => this.publish(), REPORT_PERIOD_MS);
    let backend: Backend | undefined;
    try {
      backend = await openAnalysisBackend(this.request);
      await this.replay(backend);
      snapshot.phase = this.isStopped ? 'stopped' : 'complete';
    } catch (error) {
      snapshot.phase = 'failed';
      snapshot.error = { message: messageOf(error), isInput: error instanceof InputError };
    }
    clearInterval(timer);
    this.publish();
    backend?.dispose();
  }

  stop(): void {
    this.isStopped = true;
    this.pass?.trigger.stop();
  }

  private async replay(backend: Backend): Promise<void> {
    const { snapshot, recorded, source } = this;
    const changed = (setup: Setup): LivePipeline => livePipeline(overridden(setup, source));
    const packets = readPackets(source.rawPath, (share) => (snapshot.progress = share), notingDamage(snapshot.notes));
    const { changes, setup } = recorded;
    const plan = { changes, packets, first: changed(setup), changed, isAsOnline: true, notes: snapshot.notes };
    const { trigger } = (this.pass = replayTrigger(plan, {
      backend,
      settings: this.request.trigger,
      onAlarm: (alarm) => snapshot.alarms.push(alarm),
    }));
    Object.assign(snapshot, { phase: 'tracking', pass: 1 });
    this.report({ kind: 'histograms', specs: trigger.histograms.specs, sums: trigger.histograms.sums });
    if (this.isStopped) trigger.stop();
    await trigger.run();
    packets.return(undefined);
  }

  private publish(): void {
    const { snapshot, pass } = this;
    snapshot.elapsedS = (nowMs() - this.startMs) / 1000;
    if (pass) {
      const figures = pass.pipeline.figures(pass.trigger.histograms, pass.trigger.detectorTimeS);
      snapshot.figures = withAnalysedShare(figures, this.isStopped ? snapshot.progress : 1);
      snapshot.trigger = pass.trigger.status();
    }
    this.report({ kind: 'snapshot', snapshot });
  }
}

function overridden(setup: Setup, source: RunSource): Setup {
  const { kind, settings } = setup.pipeline;
  const schema = PIPELINE_DEFINITIONS.find((definition) => definition.kind === kind)?.schema;
  if (!source.settings || !schema) return setup;
  const parsed = schema.safeParse({ ...settings, ...source.settings });
  if (parsed.success) return { ...setup, pipeline: { kind, settings: parsed.data } };
  const [{ path, message }] = parsed.error.issues;
  throw new InputError(['settings', ...path].join('.'), message, `Give settings of the pipeline "${kind}"`);
}
