import type { Axis } from './histogram.js';

/** What a plot wants of one axis. */
export interface AxisRequest {
  maxBins: number;
  min?: number;
  max?: number;
}

/** Source bins `first` up to, but without, `end`, merged `factor` at a time. */
export interface AxisWindow {
  first: number;
  end: number;
  factor: number;
  /** Of the merged bins, all equally wide. */
  axis: Axis;
  /** Below 1 where the last merged bin overhangs the source axis. */
  lastBinCoverage: number;
}

const clamp = (value: number, low: number, high: number): number => Math.min(high, Math.max(low, value));

/** A partial bin looks like a dip, so a factor up to this much coarser is preferred if it leaves none. */
const COARSER_FOR_WHOLE_BINS = 1.5;

/** The window of at most `maxBins` merged bins that covers the requested range. */
export function axisWindow(source: Axis, { maxBins, min = source.min, max = source.max }: AxisRequest): AxisWindow {
  const binWidth = (source.max - source.min) / source.bins;
  // The tolerance keeps a range that ends on a bin edge from taking in the neighbour.
  const low = clamp(Math.floor((min - source.min) / binWidth + 1e-9), 0, source.bins - 1);
  const high = clamp(Math.ceil((max - source.min) / binWidth - 1e-9), low + 1, source.bins);
  const wanted = high - low;

  const finest = Math.ceil(wanted / maxBins);
  const overhangs = (factor: number): boolean => Math.ceil(wanted / factor) * factor > source.bins;
  let factor = finest;
  while (overhangs(factor) && factor <= finest * COARSER_FOR_WHOLE_BINS) factor++;
  if (factor > finest * COARSER_FOR_WHOLE_BINS) factor = finest;

  const bins = Math.ceil(wanted / factor);
  // Fill the last bin with neighbours from outside the range, as far as there are any.
  const first = clamp(source.bins - bins * factor, 0, low);
  const end = Math.min(source.bins, first + bins * factor);
  const edge = (bin: number): number => (bin === source.bins ? source.max : source.min + bin * binWidth);
  return {
    first,
    end,
    factor,
    axis: { ...source, bins, min: edge(first), max: edge(first + bins * factor) },
    lastBinCoverage: (end - first - (bins - 1) * factor) / factor,
  };
}

/** Sums `source`, whose rows are `rowLength` bins long, into the windows' bins. */
export function rebin(source: Float64Array, rowLength: number, x: AxisWindow, y?: AxisWindow): Float64Array {
  const merged = new Float64Array(x.axis.bins * (y?.axis.bins ?? 1));
  const rows = y ?? { first: 0, end: 1, factor: 1 };
  for (let row = rows.first; row < rows.end; row++) {
    let target = Math.floor((row - rows.first) / rows.factor) * x.axis.bins;
    const rowEnd = row * rowLength + x.end;
    for (let start = row * rowLength + x.first; start < rowEnd; start += x.factor) {
      const stop = Math.min(start + x.factor, rowEnd);
      let sum = 0;
      for (let bin = start; bin < stop; bin++) sum += source[bin];
      merged[target++] += sum;
    }
  }
  return merged;
}
