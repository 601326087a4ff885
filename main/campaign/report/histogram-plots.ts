import { viewOf, type WholeHistogram } from '../../../common/histograms/histogram-view.js';
import type { HistogramView } from '../../../common/histograms/histogram-wire.js';
import type { Axis, HistogramSpec } from '../../../common/histograms/histogram.js';
import { binWidth, columnEntries, projectionOf } from '../../../common/histograms/map-columns.js';
import { readWhole } from '../../../common/histograms/whole-histogram.js';
import type { DutPlotSection } from '../../../common/planes/dut-plots.js';
import { histogramTitle } from '../../../common/plots/axis-text.js';
import type { Figure } from '../../../common/plots/figure.js';
import { histogramFigure } from '../../../common/plots/histogram-figure.js';
import { layeredFigure } from '../../../common/plots/layered-figure.js';
import { sum } from '../../../common/statistics/sum.js';
import { cutsCaption } from '../review/cuts-caption.js';
import type { StoredResult } from '../review/stored-results.js';
import type { Plot } from './plot-book.js';

/** Every bin of a map is drawn as a path. */
const MAP_BINS = { xBins: 128, yBins: 96 };
const CURVE_BINS = 128;
/** Of the entries, so many may lie beyond each end of a cropped axis. */
const TAIL_SHARE = 0.001;
const MARGIN_SHARE = 0.2;
const MIN_MARGIN_BINS = 2;

/** Nobody can zoom a printed plot, so its axis ends a little beyond the entries. */
function filledRange(axis: Axis, entries: Float64Array, tailShare = TAIL_SHARE): [min: number, max: number] {
  const tail = tailShare * sum(entries);
  const binsOutside = (bins: Float64Array): number => {
    let outside = 0;
    return bins.findIndex((count) => (outside += count) > tail);
  };
  const [first, end] = [binsOutside(entries), axis.bins - binsOutside(entries.toReversed())];
  if (first < 0) return [axis.min, axis.max];
  const margin = Math.max(MIN_MARGIN_BINS, MARGIN_SHARE * (end - first));
  return [axis.min + (first - margin) * binWidth(axis), axis.min + (end + margin) * binWidth(axis)];
}

function printedWindow({ spec, bins, denominator }: WholeHistogram): Parameters<typeof viewOf>[1] {
  if (!spec.y) {
    // A spectrum's bins already suit its entries, a residual's figure chooses its own, and a ratio's may not be added up.
    if (spec.landauGauss || spec.pitch) return { xBins: spec.x.bins, yBins: 1 };
    const [xMin, xMax] = denominator ? filledRange(spec.x, denominator, 0) : filledRange(spec.x, bins);
    return { xBins: denominator ? spec.x.bins : CURVE_BINS, yBins: 1, xMin, xMax };
  }
  // An axis without a unit counts pixels, and a ratio's empty bins are a finding.
  const map = { x: spec.x, y: spec.y, bins };
  const [xMin, xMax] = spec.x.unit && !denominator ? filledRange(spec.x, columnEntries(map)) : [];
  const [yMin, yMax] = spec.y.unit && !denominator ? filledRange(spec.y, projectionOf(map)) : [];
  return { ...MAP_BINS, xMin, xMax, yMin, yMax };
}

/** A lone hot or dead pixel does not show in joined bins. A figure tells of those that it has joined itself. */
function withJoinedBins(figure: Figure, { spec, x, y }: HistogramView): Figure {
  if (!spec.y || !y || figure.map!.columns * figure.map!.rows < x.bins * y.bins) return figure;
  const factors = [binWidth(x) / binWidth(spec.x), binWidth(y) / binWidth(spec.y)].map(Math.round);
  if (factors.every((factor) => factor === 1)) return figure;
  return { ...figure, facts: [...figure.facts, { label: 'Bins joined', value: factors.join(' × ') }] };
}

const wholeOf = async ({ histograms, number }: StoredResult, id: string): Promise<WholeHistogram> =>
  (await readWhole((wanted) => histograms.find(number, wanted), id))!;

const nameOf = ({ snapshot, number }: StoredResult, id: string): string =>
  `${snapshot ? 'analysis' : 'run'}-${number}-${id}`;

export async function histogramPlots(result: StoredResult, specs: readonly HistogramSpec[]): Promise<Plot[]> {
  const plots: Plot[] = [];
  for (const spec of specs) {
    const whole = await wholeOf(result, spec.id);
    const view = viewOf(whole, printedWindow(whole));
    plots.push({
      name: nameOf(result, spec.id),
      title: histogramTitle(spec),
      caption: cutsCaption(result, whole),
      figure: withJoinedBins(histogramFigure(view, false), view),
    });
  }
  return plots;
}

/** Histograms with one axis in one plot, in the range and with the numbers of the first. */
export async function layeredPlot(
  result: StoredResult,
  { title, caption, layers }: DutPlotSection['overlays'][number],
): Promise<Plot> {
  const wholes = await Promise.all(layers.map(({ spec }) => wholeOf(result, spec.id)));
  const window = printedWindow(wholes[0]);
  const figure = layeredFigure(
    layers,
    wholes.map((whole) => viewOf(whole, window)),
    undefined,
    false,
  )!;
  const { id, plane, region } = layers[0].spec;
  const owner = region === undefined ? plane : `${plane}, region ${region}`;
  return { name: nameOf(result, `${id}-overlay`), title: `${owner} · ${title}`, caption, figure };
}
