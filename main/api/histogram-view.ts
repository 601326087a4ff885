import { prettifyError, z } from 'zod';
import type { HistogramView } from '../../common/histograms/histogram-wire.js';
import { viewOf } from '../../common/histograms/histogram-view.js';
import { readWhole } from '../../common/histograms/whole-histogram.js';
import type { Engine } from '../control/engine.js';
import type { Histogram } from '../campaign/store/histogram-table.js';
import { HttpError } from './http-error.js';

const maxBins = z.coerce.number<number>().int().min(1).default(1024);
const edge = z.coerce.number<number>().optional();

const histogramQuerySchema = z
  .strictObject({
    source: z.string().regex(/^(live|(run|analysis)\/\d+)$/, 'Write the source as live, run/N or analysis/ID'),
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

async function findHistogram(engine: Engine, source: string, id: string): Promise<Histogram | undefined> {
  const [kind, number] = source.split('/');
  if (kind === 'analysis') return engine.analyses.histogram(Number(number), id);
  const { live, runs } = engine.services;
  return kind === 'live' ? live.histogram(id) : runs.histogram(Number(number), id);
}

/** The answer to `GET /histogram`. */
export async function histogramView(engine: Engine, parameters: URLSearchParams): Promise<HistogramView> {
  const { data: query, error } = histogramQuerySchema.safeParse(Object.fromEntries(parameters));
  if (error) throw new HttpError(400, prettifyError(error));
  if (query.source !== 'live') await engine.whenWritten();
  const histogram = await readWhole((id) => findHistogram(engine, query.source, id), query.id);
  if (!histogram) throw new HttpError(404, `${query.source} has no histogram "${query.id}".`);
  return viewOf(histogram, query);
}
