import { binCount, HistogramSet } from '../../../common/histograms/histogram.js';
import { doubtOf, type PointResult, type Scan } from '../../../common/procedures/scans.js';
import type { RunSource } from '../../../common/review/analysis.js';
import type { RunRecord } from '../../../common/runs/runs.js';
import type { Setup } from '../../../common/setup/setup.js';
import { definitionOf } from '../../pipelines/definitions.js';
import type { PlaneMeasurement } from '../../pipelines/plane-results.js';
import { reanalysedSetup } from './reanalysed-setup.js';
import type { StoredResults } from './stored-results.js';

interface ReanalysedRun {
  record: RunRecord;
  setup: Setup;
}

/** A run's record with the results of one of its re-analyses, and the setup that gave those. */
export function reanalysedRun(stored: StoredResults, run: number, analysis: number): ReanalysedRun {
  const record = stored.run(run);
  const { request, snapshot } = stored.analysis(analysis);
  const { summary, figures, trigger, geometry } = snapshot;
  return {
    record: { ...record, acquisition: { ...record.acquisition!, summary, figures, trigger } },
    setup: reanalysedSetup(stored.firstSetupOf(run), request.source as RunSource, geometry),
  };
}

async function countersOf(stored: StoredResults, analysis: number, plane: string): Promise<HistogramSet> {
  const table = stored.analysisHistograms;
  const specs = table.specs(analysis).filter((spec) => spec.plane === plane && spec.hidden && !spec.y);
  const counters = new HistogramSet(specs, new Float64Array(specs.reduce((bins, spec) => bins + binCount(spec), 0)));
  for (const { id } of specs) counters.get(id).bins.set((await table.find(analysis, id))!.bins);
  return counters;
}

async function measure(
  stored: StoredResults,
  analysis: number,
  { record, setup }: ReanalysedRun,
  plane: string | null,
): Promise<PlaneMeasurement | undefined> {
  const measured = setup.planes.find(({ geometry }) => geometry.name === plane)?.geometry;
  if (!measured) return undefined;
  return definitionOf(setup.pipeline.kind).planeResults?.measure({
    setup,
    plane: measured.name,
    pixels: measured.columns * measured.rows - measured.maskedPixels.length,
    status: record.acquisition!,
    histograms: await countersOf(stored, analysis, measured.name),
  });
}

async function reanalysedResult(stored: StoredResults, online: PointResult, { plane }: Scan): Promise<PointResult> {
  const reanalysis = stored.newestReanalysis(online.run);
  if (!reanalysis) return online;
  const run = reanalysedRun(stored, online.run, reanalysis.id);
  const {
    efficiency = null,
    noise = null,
    cuts = null,
    doubt,
  } = (await measure(stored, reanalysis.id, run, plane)) ?? {};
  return {
    ...{ ...online, reanalysis, efficiency, cuts },
    // A triggered recording lacks most of the time without a particle.
    noise: run.setup.recording.keep === 'triggered' ? online.noise : noise,
    figures: run.record.acquisition!.figures,
    flags: online.flags.filter((flag) => flag !== 'sampled'),
    doubt: doubtOf(run.record, doubt ?? null),
  };
}

/** A copy in which each point has the results of its run's newest re-analysis, if any. The trigger's speed stays as it was online. */
export async function reanalysedScan<Given extends Scan>(stored: StoredResults, scan: Given): Promise<Given> {
  const points = [];
  for (const point of scan.points)
    points.push({ ...point, result: point.result && (await reanalysedResult(stored, point.result, scan)) });
  return { ...scan, points };
}
