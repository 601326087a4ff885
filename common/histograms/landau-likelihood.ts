import { LuDecomposition, Matrix } from 'ml-matrix';
import { type FoldedLandau, foldedLandau } from '../statistics/landau.js';
import { sum } from '../statistics/sum.js';
import type { Cell } from './spectrum-peak.js';

/** In units of bins, with bin i covering [i, i + 1). */
export interface LandauFit {
  shape: FoldedLandau;
  mpvError: number;
  area: number;
  /** For each cell. */
  expected: Float64Array;
}

interface Trial extends Omit<LandauFit, 'mpvError'> {
  logLikelihood: number;
  /** By the MPV, the width and the Gaussian's variance. */
  score: number[];
  information: number[][];
}

const MAX_ITERATIONS = 40;
const MAX_HALVINGS = 6;
/** A step that gains less moves the parameters by a few hundredths of their errors. */
const MIN_GAIN = 1e-3;
/** Beyond this the curve is a Gaussian for all purposes, and only takes longer. */
const MAX_SIGMA_PER_WIDTH = 30;
const MIN_SHARE = 1e-9;
const PARAMETERS = [0, 1, 2];

/** The best area follows from the entries in the range, which leaves three parameters of the Poisson likelihood. */
function trialOf(cells: readonly Cell[], shape: FoldedLandau): Trial {
  const at = foldedLandau(shape);
  const [lowest, highest] = [at(cells[0].from), at(cells.at(-1)!.to)];
  const inRange = Math.max(MIN_SHARE, highest.share - lowest.share);
  const area = sum(cells.map(({ count }) => count)) / inRange;
  const expected = new Float64Array(cells.length);
  const [score, gradient] = [PARAMETERS.map(() => 0), new Float64Array(3)];
  const information = PARAMETERS.map(() => [0, 0, 0]);
  let logLikelihood = 0;
  for (let cell = 0, low = lowest; cell < cells.length; cell++) {
    const { to, count } = cells[cell];
    const high = at(to);
    const share = Math.max(MIN_SHARE, high.share - low.share);
    gradient[0] = (low.density - high.density) / share - (lowest.density - highest.density) / inRange;
    gradient[1] = (high.byWidth - low.byWidth) / share - (highest.byWidth - lowest.byWidth) / inRange;
    gradient[2] = (high.byVariance - low.byVariance) / share - (highest.byVariance - lowest.byVariance) / inRange;
    expected[cell] = area * share;
    logLikelihood += count * Math.log(expected[cell]) - expected[cell];
    for (let row = 0; row < 3; row++) {
      score[row] += (count - expected[cell]) * gradient[row];
      for (let column = 0; column < 3; column++)
        information[row][column] += expected[cell] * gradient[row] * gradient[column];
    }
    low = high;
  }
  return { shape, area, expected, logLikelihood, score, information };
}

function solved(matrix: number[][], vector: number[]): number[] | null {
  const decomposition = new LuDecomposition(matrix);
  return decomposition.isSingular() ? null : decomposition.solve(Matrix.columnVector(vector)).getColumn(0);
}

/** A step of Fisher scoring. A parameter that would pass its limit stops there, and the others adapt. */
function stepOf({ shape: { width, sigma }, score, information }: Trial): number[] | null {
  const free = solved(information, score);
  if (!free) return null;
  const least = [-Infinity, Math.max(width / 3, sigma / MAX_SIGMA_PER_WIDTH) - width, -(sigma ** 2)];
  const held = PARAMETERS.findLast((index) => free[index] < least[index]);
  if (held === undefined) return free;
  const limited = solved(
    information.with(
      held,
      PARAMETERS.map((index) => Number(index === held)),
    ),
    score.with(held, least[held]),
  );
  return limited && limited.map((change, index) => Math.max(change, least[index]));
}

function moved({ mpv, width, sigma }: FoldedLandau, step: number[], part: number): FoldedLandau {
  const newSigma = Math.sqrt(Math.max(0, sigma ** 2 + part * step[2]));
  return {
    mpv: mpv + part * step[0],
    width: Math.max(width + part * step[1], newSigma / MAX_SIGMA_PER_WIDTH),
    sigma: newSigma,
  };
}

/** Null if the cells, which must adjoin, do not determine the curve. */
export function maximiseLikelihood(cells: readonly Cell[], start: FoldedLandau): LandauFit | null {
  let best = trialOf(cells, start);
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const step = stepOf(best);
    if (!step?.every(Number.isFinite)) return null;
    const before = best;
    for (let halvings = 0; halvings <= MAX_HALVINGS && best === before; halvings++) {
      const trial = trialOf(cells, moved(before.shape, step, 2 ** -halvings));
      if (trial.logLikelihood > before.logLikelihood) best = trial;
    }
    // A falling spectrum draws the peak ever further out of the range.
    if (best.shape.mpv < 2 * cells[0].from - cells.at(-1)!.to) return null;
    if (best.logLikelihood - before.logLikelihood < MIN_GAIN) {
      const variance = solved(best.information, [1, 0, 0])?.[0] ?? 0;
      return variance > 0 ? { ...best, mpvError: Math.sqrt(variance) } : null;
    }
  }
  return null;
}
