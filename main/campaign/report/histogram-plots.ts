import { viewOf, type WholeHistogram } from '../../../common/histograms/histogram-view.js';
import type { HistogramView } from '../../../common/histograms/histogram-wire.js';
import type { Axis, HistogramSpec } from '../../../common/histograms/histogram.js';
import { binWidth, columnEntries, projectionOf } from '../../../common/histograms/map-columns.js';
import { readWhole } from '../../../common/histograms/whole-histogram.js';
import { histogramFigure } from '../../../common/plots/histogram-figure.js';
import { sum } from '../../../common/statistics/sum.js';
import { cutsCaption } from '../review/cuts-caption.js';
import type { StoredResult } from '../review/stored-results.js';
import type { Plot } from './plot-book.js';

/** Every bin of a map is drawn as a path. */
const MAP_BINS = { xBins: 128, yBins: 96 };
const CURVE_BINS = 128;
/** A spectrum's bins already suit its entries. */
const SPECTRUM_BINS = 256;
/** Of the entries, so many may lie beyond each end of a cropped axis. */
const TAIL_SHARE = 0.001;
const MARGIN_SHARE = 0.2;
const MIN_MARGIN_BINS = 2;

/** Nobody can zoom a printed plot, so its axis ends a little beyond the entries. */
function filledRange(axis: Axis, entries: Float64Array): [min: number, max: number] {
  const tail = TAIL_SHARE * sum(entries);
  const binsOutside = (bins: Float64Array): number => {
    let outside = 0;
    return bins.findIndex((count) => (outside += count) > tail);
  };
  const [first, end] = [binsOutside(entries), axis.bins - binsOutside(entries.toReversed())];
  if (first < 0) return [axis.min, axis.max];
  const margin = Math.max(MIN_MARGIN_BINS, MARGIN_SHARE * (end - first));
  return [axis.min + (first - margin) * binWidth(axis), axis.min + (end + margin) * binWidth(axis)];
}

function printedView(whole: WholeHistogram): HistogramView {
  const { spec, bins, denominator } = whole;
  if (!spec.y) {
    const [xMin, xMax] = filledRange(spec.x, denominator ?? bins);
    const wanted = spec.landauGauss ? { xBins: SPECTRUM_BINS } : { xBins: CURVE_BINS, xMin, xMax };
    return viewOf(whole, { ...wanted, yBins: 1 });
  }
  // An axis without a unit counts pixels, and a ratio's empty bins are a finding.
  const map = { x: spec.x, y: spec.y, bins };
  const [xMin, xMax] = spec.x.unit && !denominator ? filledRange(spec.x, columnEntries(map)) : [];
  const [yMin, yMax] = spec.y.unit && !denominator ? filledRange(spec.y, projectionOf(map)) : [];
  return viewOf(whole, { ...MAP_BINS, xMin, xMax, yMin, yMax });
}

/** A lone hot or dead pixel does not show in merged bins. */
function mergingText({ spec, x, y }: HistogramView): string {
  if (!spec.y || !y) return '';
  const factors = [binWidth(x) / binWidth(spec.x), binWidth(y) / binWidth(spec.y)].map(Math.round);
  return factors.some((factor) => factor > 1) ? `${factors.join(' × ')} bins merged` : '';
}

export async function histogramPlots(result: StoredResult, specs: readonly HistogramSpec[]): Promise<Plot[]> {
  const plots: Plot[] = [];
  for (const { id, title, plane, region } of specs) {
    const whole = (await readWhole((wanted) => result.histograms.find(result.number, wanted), id))!;
    const view = printedView(whole);
    plots.push({
      name: `${result.snapshot ? 'analysis' : 'run'}-${result.number}-${id}`,
      title: [plane, region, title].filter(Boolean).join(' · '),
      caption: [cutsCaption(result, whole), mergingText(view)].filter(Boolean).join(' · '),
      figure: histogramFigure(view, false),
    });
  }
  return plots;
}
