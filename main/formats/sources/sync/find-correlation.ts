import type { Pair } from '../../../../common/geometry/geometry.js';
import { medianOf } from '../../../../common/statistics/median.js';
import { type Correlation, type PlanePair, type Sample, WRONG_STEPS } from './plane-pair.js';

/** Differences are counted on a grid that wraps round, so any shift fits. */
const GRID = 128;
/** In cells of the finest grid. Scattering, a rotation or a tilt that the geometry does not state widen the peak. */
const CELL_SIZES = [1, 3, 9];
const LEAST_CELL_MM = 0.04;
const MAX_PAIRS = 2 ** 15;
const BACKGROUND_STEPS = WRONG_STEPS.slice(1, 5);

/** The eight ways in which a plane can be turned and mirrored. */
const MOUNTINGS = [0, 1].flatMap((axis) =>
  [1, -1].flatMap((signX) =>
    [1, -1].map((signY) => ({ axes: [axis, 1 - axis] as Pair, signs: [signX, signY] as Pair })),
  ),
);
type Mounting = (typeof MOUNTINGS)[number];

/** How many windows the search chooses from, roughly. */
export const CORRELATION_TRIALS = MOUNTINGS.length * CELL_SIZES.length * 4096;

/** Of all pairs of clusters that coincide: the plane's x and y, and the partner's. */
function coincidences({ own, partner, tolerance }: PlanePair, { from, to }: Sample, offset: number): number[] {
  const pairs: number[] = [];
  for (let index = from; index < to && pairs.length < 4 * MAX_PAIRS; index++) {
    const key = own.key(index) + offset;
    for (let at = partner.indexOf(key - tolerance); at < partner.count && partner.key(at) <= key + tolerance; at++) {
      pairs.push(own.float(index, 0), own.float(index, 1), partner.float(at, 0), partner.float(at, 1));
    }
  }
  return pairs;
}

const difference = (pairs: number[], at: number, { axes, signs }: Mounting, axis: number): number =>
  pairs[at + 2 + axis] - signs[axis] * pairs[at + axes[axis]];

/** The four cells that have a difference in their 2 × 2 window. */
function windowsOf(pairs: number[], at: number, mounting: Mounting, cellMm: Pair, windows: Int32Array): Int32Array {
  const x = Math.floor(difference(pairs, at, mounting, 0) / cellMm[0]);
  const y = Math.floor(difference(pairs, at, mounting, 1) / cellMm[1]);
  for (let corner = 0; corner < 4; corner++) {
    windows[corner] = ((x - (corner & 1)) & (GRID - 1)) * GRID + ((y - (corner >> 1)) & (GRID - 1));
  }
  return windows;
}

function fill(grid: Uint32Array, pairs: number[], mounting: Mounting, cellMm: Pair): void {
  const windows = new Int32Array(4);
  for (let at = 0; at < pairs.length; at += 4) {
    windowsOf(pairs, at, mounting, cellMm, windows);
    for (let corner = 0; corner < 4; corner++) grid[windows[corner]]++;
  }
}

function centreOf(pairs: number[], mounting: Mounting, cellMm: Pair, window: number): Pair {
  const inside: Pair[] = [];
  const windows = new Int32Array(4);
  for (let at = 0; at < pairs.length; at += 4) {
    if (!windowsOf(pairs, at, mounting, cellMm, windows).includes(window)) continue;
    inside.push([difference(pairs, at, mounting, 0), difference(pairs, at, mounting, 1)]);
  }
  return [medianOf(inside.map(([x]) => x)), medianOf(inside.map(([, y]) => y))];
}

/** The mounting, shift and window that hold most coincidences beyond chance, under this offset. They may be chance. */
export function bestCorrelation(pair: PlanePair, sample: Sample, offset: number): Correlation | undefined {
  const signal = coincidences(pair, sample, offset);
  if (signal.length === 0) return undefined;
  const backgrounds = BACKGROUND_STEPS.map((steps) => coincidences(pair, sample, offset + steps * pair.step));
  const [found, expected] = [new Uint32Array(GRID * GRID), new Uint32Array(GRID * GRID)];
  let best: { logRatio: number; mounting: Mounting; cellMm: Pair; window: number } | undefined;
  for (const mounting of MOUNTINGS) {
    for (const size of CELL_SIZES) {
      const cellMm = [0, 1].map(
        (axis) => size * (LEAST_CELL_MM + Math.max(pair.own.pitchMm[mounting.axes[axis]], pair.partner.pitchMm[axis])),
      ) as Pair;
      fill(found.fill(0), signal, mounting, cellMm);
      expected.fill(0);
      for (const background of backgrounds) fill(expected, background, mounting, cellMm);
      for (let window = 0; window < found.length; window++) {
        if (found[window] < 3) continue;
        const chance = (expected[window] + 2) / backgrounds.length;
        const logRatio = found[window] * Math.log(found[window] / chance) - found[window] + chance;
        if (found[window] > chance && logRatio > (best?.logRatio ?? 0)) best = { logRatio, mounting, cellMm, window };
      }
    }
  }
  if (!best) return undefined;
  const { mounting, cellMm, window } = best;
  // A little wider, since a small sample misses the tails.
  return {
    ...mounting,
    shiftMm: centreOf(signal, mounting, cellMm, window),
    reachMm: [1.5 * cellMm[0], 1.5 * cellMm[1]],
  };
}
