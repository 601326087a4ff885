import { prettifyError, z } from 'zod';
import type { HistogramView } from '../../common/histogram-wire.js';
import { axisWindow, rebin } from '../../common/rebin.js';
import { fitGaussianCore } from '../../common/statistics/gaussian-core.js';
import { moments } from '../../common/statistics/moments.js';
import type { AnalysisControl } from '../control/analysis-control.js';
import { HttpError } from './http-error.js';

const maxBins = z.coerce.number<number>().int().min(1).default(1024);
const edge = z.coerce.number<number>().optional();

const histogramQuerySchema = z
  .strictObject({
    source: z.string().regex(/^analysis\/\d+$/, 'Write the source as analysis/ID'),
    id: z.string(),
    xBins: maxBins,
    yBins: maxBins,
    xMin: edge,
    xMax: edge,
    yMin: edge,
    yMax: edge,
  })
  .refine(
    ({ xMin = -Infinity, xMax = Infinity, yMin = -Infinity, yMax = Infinity }) => xMin < xMax && yMin < yMax,
    "A range's minimum must lie below its maximum",
  );
export type HistogramQuery = z.input<typeof histogramQuerySchema>;

function total(bins: Float64Array): number {
  let sum = 0;
  for (let bin = 0; bin < bins.length; bin++) sum += bins[bin];
  return sum;
}

/** The answer to `GET /histogram`. */
export async function histogramView(analyses: AnalysisControl, parameters: URLSearchParams): Promise<HistogramView> {
  const { data: query, error } = histogramQuerySchema.safeParse(Object.fromEntries(parameters));
  if (error) throw new HttpError(400, prettifyError(error));
  const analysisId = Number(query.source.split('/')[1]);
  const histogram = await analyses.histogram(analysisId, query.id);
  if (!histogram) throw new HttpError(404, `${query.source} has no histogram "${query.id}".`);
  const { spec } = histogram;
  const denominator = spec.denominatorId ? await analyses.histogram(analysisId, spec.denominatorId) : undefined;

  // Live bins keep filling; a copy keeps a peak, its moments and its fit consistent. Maps are too large to copy.
  const bins = spec.y ? histogram.bins : histogram.bins.slice();
  const x = axisWindow(spec.x, { maxBins: query.xBins, min: query.xMin, max: query.xMax });
  const y = spec.y && axisWindow(spec.y, { maxBins: query.yBins, min: query.yMin, max: query.yMax });
  const core = spec.gaussianCore && !y ? fitGaussianCore(spec.x, bins) : null;
  return {
    spec,
    x: x.axis,
    y: y?.axis,
    bins: rebin(bins, spec.x.bins, x, y),
    denominator: denominator && rebin(denominator.bins, spec.x.bins, x, y),
    lastBinCoverage: [x.lastBinCoverage, y?.lastBinCoverage ?? 1],
    entries: total(bins),
    moments: y ? null : moments(spec.x, bins),
    core: core && { ...core, amplitude: core.amplitude * x.factor },
  };
}
