// Finds the particles' peak in a charge spectrum, and the bins in which nothing else spoils it. Bin i covers [i, i + 1).
import { sum } from '../statistics/sum.js';

/** Neighbouring bins that are fitted as one. */
export interface Cell {
  from: number;
  to: number;
  count: number;
}

export interface SpectrumPeak {
  position: number;
  fullWidth: number;
  /** Those that are clear of a threshold, of other peaks and of saturation, in order. */
  cells: Cell[];
  /** The first bin with entries, through which a threshold may cut. */
  start: number;
  /** The height of what lies below the peak, as a share of the peak's. */
  shoulder: number;
}

/** So many entries do not stand beside an empty bin by chance. */
const MIN_TOOTH = 8;
const MIN_GAPS = 3;
/** More than the two to one by which codes may fill neighbouring bins. */
const CLIFF_RATIO = 3;
const MIN_KERNEL_BINS = 0.4;
/** Finer cells would tell no more, and take longer. */
const CELLS_PER_FULL_WIDTH = 12;

/** Calibrated codes fill only some bins. Each then stands for all that is nearest to it. Null if there is no such comb. */
function teethOf(counts: Float64Array): Cell[] | null {
  const teeth = [...counts.keys()].filter((bin) => counts[bin] > 0);
  const gaps = teeth.filter(
    (bin, tooth) => teeth[tooth + 1] > bin + 1 && Math.min(counts[bin], counts[teeth[tooth + 1]]) >= MIN_TOOTH,
  );
  if (gaps.length < MIN_GAPS) return null;
  return teeth.map((bin, tooth) => ({
    from: (bin + (teeth[tooth - 1] ?? bin - 1) + 1) / 2,
    to: (bin + (teeth[tooth + 1] ?? bin + 1) + 1) / 2,
    count: counts[bin],
  }));
}

function spread(teeth: Cell[], bins: number): Float64Array {
  const counts = new Float64Array(bins);
  for (const { from, to, count } of teeth) {
    for (let bin = Math.floor(from); bin < to; bin++)
      counts[bin] += (count * (Math.min(to, bin + 1) - Math.max(from, bin))) / (to - from);
  }
  return counts;
}

/** A comb's entries spread over its gaps, as the fit takes them. Null if the spectrum is no comb. */
export function spreadComb(bins: ArrayLike<number>): Float64Array | null {
  const teeth = teethOf(Float64Array.from(bins));
  return teeth && spread(teeth, bins.length);
}

function cellsOf(counts: Float64Array, first: number, end: number, binsPerCell: number): Cell[] {
  return Array.from({ length: Math.floor((end - first) / binsPerCell) }, (_, cell) => {
    const [from, to] = [first + cell * binsPerCell, first + (cell + 1) * binsPerCell];
    return { from, to, count: sum(counts.subarray(from, to)) };
  });
}

const highestOf = (counts: Float64Array, from: number, end: number): number =>
  Math.max(0, ...counts.subarray(Math.max(0, from), end));
const towersOver = (count: number, level: number): boolean => count > 1.5 * level + 5 * Math.sqrt(level + 1);

/** Clusters reach beyond the top code of one pixel, whose spike then stands amid the tail, or before a cliff in it. */
function isSaturation(counts: Float64Array, bin: number): boolean {
  const [count, before] = [counts[bin], counts[bin - 1]];
  const rises = count - before > 4 * Math.sqrt(count + before);
  return (
    towersOver(count, highestOf(counts, bin - 3, bin)) ||
    (rises && count > CLIFF_RATIO * highestOf(counts, bin + 1, bin + 4))
  );
}

/** Averages only over the bins given, so that a threshold does not make a peak of a falling spectrum. */
function smoothed(counts: Float64Array, kernelBins: number): Float64Array {
  const reach = Math.ceil(3 * kernelBins);
  const kernel = Float64Array.from({ length: reach + 1 }, (_, step) => Math.exp(-0.5 * (step / kernelBins) ** 2));
  return counts.map((_, bin) => {
    let [weighted, weights] = [0, 0];
    for (let other = Math.max(0, bin - reach); other <= Math.min(counts.length - 1, bin + reach); other++) {
      weighted += kernel[Math.abs(other - bin)] * counts[other];
      weights += kernel[Math.abs(other - bin)];
    }
    return weighted / weights;
  });
}

/** The hill that holds the most charge, since noise may well have the most entries. */
function mainHill(heights: Float64Array, charges: Float64Array): { low: number; top: number; high: number } {
  let best = { low: 0, top: 0, high: 0, charge: 0 };
  for (let low = 0; low < heights.length - 1;) {
    let top = low;
    while (heights[top + 1] >= heights[top]) top++;
    let high = top;
    while (heights[high + 1] < heights[high]) high++;
    const charge = sum(charges.subarray(low, high + 1));
    if (charge > best.charge) best = { low, top, high, charge };
    low = high;
  }
  return best;
}

function medianBin(weights: Float64Array): number {
  let bin = 0;
  for (let left = sum(weights) / 2 - weights[0]; left > 0; left -= weights[bin]) bin++;
  return bin;
}

/** Null if the spectrum has no maximum between its ends. */
export function findSpectrumPeak(bins: ArrayLike<number>): SpectrumPeak | null {
  const teeth = teethOf(Float64Array.from(bins));
  const counts = teeth ? spread(teeth, bins.length) : Float64Array.from(bins);
  // The last bin with entries holds whatever saturates, or is cut short.
  const [start, stop] = [counts.findIndex(Boolean), counts.findLastIndex(Boolean)];
  const filled = counts.subarray(start, stop);
  const levelled = filled.map((count, bin) => {
    const beside = Math.max(highestOf(filled, bin - 3, bin), highestOf(filled, bin + 1, bin + 4));
    return towersOver(count, beside) ? 1.5 * beside : count;
  });
  const charges = levelled.map((count, bin) => count * (start + bin + 0.5));
  for (let kernelBins = (start + medianBin(charges) + 0.5) / 10; ; kernelBins /= 2) {
    const heights = smoothed(levelled, kernelBins);
    const { low, top, high } = mainHill(heights, charges);
    let [left, right] = [top, top];
    while (left > low && heights[left - 1] > heights[top] / 2) left--;
    while (right < high && heights[right + 1] > heights[top] / 2) right++;
    const fullWidth = right - left + 1;
    if (kernelBins > MIN_KERNEL_BINS && (fullWidth < 4 * kernelBins || top === 0)) continue;
    if (top === 0 || top === high) return null;
    const spike = filled.findIndex((_, bin) => bin > top + 1 && isSaturation(filled, bin));
    const underneath = heights[Math.max(low, Math.round(top - 1.3 * fullWidth))];
    const [first, end] = [start + Math.max(low, Math.min(1, top - 1)), spike < 0 ? stop : start + spike];
    return {
      position: start + top + 0.5,
      fullWidth,
      cells:
        teeth?.filter(({ from, to }) => from >= first && to <= end) ??
        cellsOf(counts, first, end, Math.max(1, Math.floor(fullWidth / CELLS_PER_FULL_WIDTH))),
      start,
      shoulder: top - low > fullWidth / 2 ? underneath / heights[top] : 0,
    };
  }
}
