import type { Pair } from '../../../../common/geometry/geometry.js';
import type { Pairs } from './pairs.js';

const FINEST_CELLS = 256;
const COARSEST_CELLS = 8;

export interface Peak {
  /** In standard deviations above chance. */
  significance: number;
  centreMm: Pair;
  widthMm: Pair;
  pairs: number;
  /** Chance pairs under the peak. */
  backgroundPerMm2: number;
}

/**
 * The most significant excess of in-time pairs over chance pairs, at any place and of any width. A narrow beam makes
 * a peak by chance too, which is why a flat background will not do. Place both kinds of pairs first.
 */
export function findPeak(inTime: Pairs, chance: Pairs): Peak {
  const [xMin, xSpan] = rangeOf(inTime.xMm, inTime.length);
  const [yMin, ySpan] = rangeOf(inTime.yMm, inTime.length);
  const [seen, background] = [inTime, chance].map((pairs) => gridOf(pairs, xMin, xSpan, yMin, ySpan));
  const scale = inTime.length / Math.max(1, chance.length);
  let best: Peak = { significance: 0, centreMm: [0, 0], widthMm: [xSpan, ySpan], pairs: 0, backgroundPerMm2: 0 };
  for (let cells = FINEST_CELLS; cells >= COARSEST_CELLS; cells /= 2) {
    const block = bestBlock(seen, background, cells, scale, best.significance);
    if (block) {
      const { x, y, count, expected, significance } = block;
      const widthMm: Pair = [xSpan / cells, ySpan / cells];
      const centreMm: Pair = [xMin + (x + 1) * widthMm[0], yMin + (y + 1) * widthMm[1]];
      const backgroundPerMm2 = expected / (4 * widthMm[0] * widthMm[1]);
      best = { significance, centreMm, widthMm, pairs: count - expected, backgroundPerMm2 };
    }
    for (const counts of [seen, background]) halve(counts, cells);
  }
  return best;
}

type Block = Record<'x' | 'y' | 'count' | 'expected' | 'significance', number>;

/** The two by two cells with the most significant excess, if that is above `least`. */
function bestBlock(
  seen: Int32Array,
  background: Int32Array,
  cells: number,
  scale: number,
  least: number,
): Block | undefined {
  let best: Block | undefined;
  for (let y = 0; y < cells - 1; y++) {
    for (let x = 0; x < cells - 1; x++) {
      const count = blockSum(seen, cells, x, y);
      if (count === 0) continue;
      const byChance = blockSum(background, cells, x, y);
      // The chance count is a measurement too, so take it one standard deviation high.
      const expected = scale * (byChance + Math.sqrt(byChance) + 1);
      // The Gaussian significance is the higher one, and spares most logarithms.
      if (count - expected <= least * Math.sqrt(expected)) continue;
      const significance = Math.sqrt(2 * (count * Math.log(count / expected) - count + expected));
      if (!(significance > least)) continue;
      best = { x, y, count, expected, significance };
      least = significance;
    }
  }
  return best;
}

/** Start and length of a range that holds every value, and is at least a millimetre long. */
function rangeOf(valuesMm: Float64Array, length: number): Pair {
  let min = Infinity;
  let max = -Infinity;
  for (let at = 0; at < length; at++) {
    if (valuesMm[at] < min) min = valuesMm[at];
    if (valuesMm[at] > max) max = valuesMm[at];
  }
  return [min - 0.5, max - min + 1];
}

function gridOf({ xMm, yMm, length }: Pairs, xMin: number, xSpan: number, yMin: number, ySpan: number): Int32Array {
  const counts = new Int32Array(FINEST_CELLS ** 2);
  const xScale = FINEST_CELLS / xSpan;
  const yScale = FINEST_CELLS / ySpan;
  for (let pair = 0; pair < length; pair++) {
    const x = (xMm[pair] - xMin) * xScale;
    const y = (yMm[pair] - yMin) * yScale;
    if (x >= 0 && x < FINEST_CELLS && y >= 0 && y < FINEST_CELLS) counts[(y | 0) * FINEST_CELLS + (x | 0)]++;
  }
  return counts;
}

function blockSum(counts: Int32Array, cells: number, x: number, y: number): number {
  const at = y * cells + x;
  return counts[at] + counts[at + 1] + counts[at + cells] + counts[at + cells + 1];
}

/** In place: the coarser grid takes the first quarter. */
function halve(counts: Int32Array, cells: number): void {
  const half = cells >> 1;
  for (let y = 0; y < half; y++) {
    for (let x = 0; x < half; x++) counts[y * half + x] = blockSum(counts, cells, 2 * x, 2 * y);
  }
}
