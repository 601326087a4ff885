// The bins and the range in which a residual is drawn. It is stored in fine bins over the whole match window.
import type { HistogramView } from '../histograms/histogram-wire.js';
import { binCentre } from '../histograms/histogram.js';
import { binWidth, trimmedBins } from '../histograms/map-columns.js';
import { sum } from '../statistics/sum.js';
import type { Range } from './figure.js';

export interface ResidualBins {
  /** Of the merged bins, and one of their edges. */
  width: number;
  edge: number;
  /** Around the peak, and centred on zero so that an offset shows. */
  range: Range;
  /** Set if the bins are as wide as they are to hide a comb. */
  binsPerPitch?: number;
}

const BINS_PER_PITCH = [48, 32, 24, 16, 12, 8, 6, 4, 3, 2, 1];
/** Of the entries, at each end. */
const SHARE_OUT_OF_RANGE = 0.005;
const RANGE_MARGIN = 1.4;
const RANGE_STEPS = 20;
/** Scott's rule for the width of bins, but finer, to show the edges of a box. */
const WIDTH_PER_RMS = 2;
/** Charge sharing dents the top of a box by up to a third. Deeper gaps are those of a comb. */
const COMB_DEPTH = 0.45;
/** Finer bins than these hold one tooth each, and draw the teeth's uneven heights as spikes. */
const MAX_COMB_BINS_PER_PITCH = 4;
/** Once it is known to be a comb, shallower gaps are what is left of it. */
const LEFT_OVER_DEPTH = 0.1;
const MIN_GAP_SIGMAS = 4;
/** Of the highest bin. Gaps further down do not catch the eye. */
const VISIBLE_SHARE = 0.1;

/** Joins whole bins into ones about `width` wide, with an edge near `edge`. The outermost may overhang the axis. */
export function mergedView(view: HistogramView, { width, edge }: Pick<ResidualBins, 'width' | 'edge'>): HistogramView {
  const { x } = view;
  const factor = Math.max(1, Math.round(width / binWidth(x)));
  const edgeBin = Math.round((edge - x.min) / binWidth(x));
  const overhang = factor * Math.ceil(edgeBin / factor) - edgeBin;
  const bins = new Float64Array(Math.ceil((x.bins + overhang) / factor));
  view.bins.forEach((count, bin) => (bins[Math.floor((bin + overhang) / factor)] += count));
  const min = x.min - overhang * binWidth(x);
  return {
    ...view,
    x: { ...x, bins: bins.length, min, max: min + bins.length * factor * binWidth(x) },
    bins,
  };
}

/** The deepest gap between two higher bins that is no chance, as a share of the lower of the two. */
function gapDepth({ bins }: HistogramView): number {
  const top = Math.max(...bins);
  let deepest = 0;
  // The lower of a gap's two rims is the one away from the top.
  for (const side of [bins.slice(0, bins.indexOf(top)), bins.slice(bins.indexOf(top)).reverse()]) {
    let rim = 0;
    for (const count of side) {
      rim = Math.max(rim, count);
      if (rim > VISIBLE_SHARE * top && rim - count > MIN_GAP_SIGMAS * Math.sqrt(rim + count))
        deepest = Math.max(deepest, 1 - count / rim);
    }
  }
  return deepest;
}

/** The edge for bins of this width that leaves a comb's teeth nearest to their centres, and so moves them least. */
function edgeBetweenTeeth({ x, bins }: HistogramView, width: number): number {
  // The mean direction of the entries, with one turn for each bin.
  const along = (part: (angle: number) => number): number =>
    sum(Array.from(bins, (count, bin) => count * part((2 * Math.PI * binCentre(x, bin)) / width)));
  return width * (Math.atan2(along(Math.sin), along(Math.cos)) / (2 * Math.PI) + 0.5);
}

function reachOf({ x, bins, entries }: HistogramView): number {
  const [first, last] = trimmedBins(bins, SHARE_OUT_OF_RANGE * entries);
  return Math.max(-(x.min + first * binWidth(x)), x.min + (last + 1) * binWidth(x));
}

/** The finest bins that the entries fill and that leave no gaps, since the clocks' steps are not known. */
function clockedBins(view: HistogramView, rms: number): ResidualBins {
  const { x, entries } = view;
  // In steps, so that a live plot stands still.
  const step = x.max / RANGE_STEPS;
  const reach = Math.min(x.max, step * Math.ceil((RANGE_MARGIN * reachOf(view)) / step));
  const range: Range = [-reach, reach];
  const isComb = gapDepth(view) > COMB_DEPTH;
  const [finest, widest] = [WIDTH_PER_RMS / Math.cbrt(entries), 2].map((share) => (share * rms) / binWidth(x));
  for (let bins = Math.max(1, Math.floor(finest)); ; bins++) {
    const width = bins * binWidth(x);
    const edge = isComb ? edgeBetweenTeeth(view, width) : 0;
    if (!isComb || bins >= widest || gapDepth(mergedView(view, { width, edge })) < LEFT_OVER_DEPTH)
      return { width, edge, range };
  }
}

/**
 * A cluster of binary pixels lies on a pixel's centre or border. Where the other planes are as coarse, their tracks too
 * take only a few positions, and the residuals are a comb with teeth a fraction of a pitch apart. The bins are
 * then a quarter of the pitch, or as much wider as leaves no gaps. Null for other histograms.
 */
export function residualBins(view: HistogramView): ResidualBins | null {
  const { spec, moments, entries } = view;
  const { pitch } = spec;
  if (spec.isClocked && moments) return clockedBins(view, moments.rms);
  if (!pitch || !moments) return null;
  const wholeBins = (width: number): number => Math.max(1, Math.round(width / binWidth(view.x))) * binWidth(view.x);
  // In steps of half a pitch, so that a live plot stands still.
  const reach = (Math.ceil((2 * RANGE_MARGIN * reachOf(view)) / pitch) * pitch) / 2;
  const range: Range = [Math.max(spec.x.min, -reach), Math.min(spec.x.max, reach)];
  const narrowest = (WIDTH_PER_RMS * moments.rms) / Math.cbrt(entries);
  let isComb = false;
  for (const binsPerPitch of BINS_PER_PITCH.filter((bins) => pitch / bins >= narrowest)) {
    if (isComb && binsPerPitch > MAX_COMB_BINS_PER_PITCH) continue;
    const width = wholeBins(pitch / binsPerPitch);
    const edge = isComb ? edgeBetweenTeeth(view, width) : 0;
    if (binsPerPitch === 1 || gapDepth(mergedView(view, { width, edge })) < (isComb ? LEFT_OVER_DEPTH : COMB_DEPTH))
      return { width, edge, range, ...(isComb && { binsPerPitch }) };
    isComb = true;
  }
  return { width: wholeBins(pitch), edge: 0, range };
}
