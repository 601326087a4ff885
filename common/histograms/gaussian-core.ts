import { LuDecomposition, Matrix } from 'ml-matrix';
import type { Axis } from './histogram.js';
import { sum } from '../statistics/sum.js';

export interface GaussianCore {
  mean: number;
  sigma: number;
  /** Height of the peak above any flat background, in entries per bin. */
  amplitude: number;
  meanError: number;
  rangeMin: number;
  rangeMax: number;
}

/** In units of bins, with bin i covering [i, i + 1). */
interface Peak {
  height: number;
  centre: number;
  width: number;
}

const MIN_ENTRIES = 20;
const MIN_SIGNIFICANCE = 5;
const CORE_SIGMAS = 2;
const SIDEBAND_SIGMAS = 4;
const MIN_SIDEBAND_BINS = 8;
const MIN_WIDTH_BINS = 0.35;
const FLOOR_SLICES = 8;
const MAX_ITERATIONS = 200;
const MAX_STEP = 0.3;
const TOLERANCE = 1e-4;

/**
 * Fits the ±2 sigma core of a peak by Poisson likelihood, which unlike χ² is not misled by sparse or comb-like bins.
 * Null if there are too few entries, no significant peak, or a peak that the bins do not resolve.
 */
export function fitGaussianCore(axis: Axis, bins: ArrayLike<number>): GaussianCore | null {
  const counts = Float64Array.from(bins);
  if (sum(counts) < MIN_ENTRIES) return null;
  const peak = startFromQuantiles(counts);
  if (peak === null) return null;

  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const background = sidebandLevel(counts, peak);
    const result = scoringStep(counts, peak, background);
    if (result === null) return null;
    const largest = Math.max(...result.step.map(Math.abs));
    // Later steps are damped, since the window moves with the fit and the two can chase each other.
    const scale = Math.min(1, MAX_STEP / largest) * (iteration < 10 ? 1 : 0.5);
    peak.height *= Math.exp(scale * result.step[0]);
    peak.centre += scale * result.step[1] * peak.width;
    peak.width *= Math.exp(scale * result.step[2]);
    if (!fitsOnAxis(peak, counts.length)) return null;
    if (largest < TOLERANCE) {
      return isSignificant(peak, background) ? inAxisUnits(axis, peak, result.centreError) : null;
    }
  }
  return null;
}

function fitsOnAxis({ centre, width }: Peak, bins: number): boolean {
  return centre > 0 && centre < bins && width > MIN_WIDTH_BINS && width < bins / 2;
}

function isSignificant({ height, width }: Peak, background: number): boolean {
  const signal = height * width * Math.sqrt(2 * Math.PI);
  return signal > MIN_SIGNIFICANCE * Math.sqrt(2 * CORE_SIGMAS * width * background);
}

/** The narrowest range that holds 68 % of what stands above the floor. */
function startFromQuantiles(counts: Float64Array): Peak | null {
  const slice = Math.ceil(counts.length / FLOOR_SLICES);
  const levels: number[] = [];
  for (let first = 0; first + slice <= counts.length; first += slice) {
    levels.push(sum(counts.subarray(first, first + slice)) / slice);
  }
  // The third lowest, because the very lowest underestimates a fluctuating background.
  const floor = levels.sort((a, b) => a - b)[Math.min(2, levels.length - 1)];
  const cumulative = new Float64Array(counts.length + 1);
  counts.forEach((count, bin) => (cumulative[bin + 1] = cumulative[bin] + count - floor));
  const wanted = 0.6827 * cumulative[counts.length];
  if (!(wanted > 0)) return null;

  for (let span = 1; span <= counts.length; span += Math.ceil(span / 8)) {
    let [best, bestFirst] = [0, 0];
    for (let first = 0; first + span <= counts.length; first++) {
      const inside = cumulative[first + span] - cumulative[first];
      if (inside > best) [best, bestFirst] = [inside, first];
    }
    if (best >= wanted) return { height: best / span / 0.86, centre: bestFirst + span / 2, width: span / 2 };
  }
  return null;
}

/** Mean content far from the peak; bins fade in over one sigma so that it varies smoothly with the fit. */
function sidebandLevel(counts: Float64Array, { centre, width }: Peak): number {
  let weighted = 0;
  let weights = 0;
  for (let bin = 0; bin < counts.length; bin++) {
    const weight = Math.min(1, Math.max(0, Math.abs(bin + 0.5 - centre) / width - SIDEBAND_SIGMAS + 0.5));
    weighted += weight * counts[bin];
    weights += weight;
  }
  return weighted / Math.max(weights, MIN_SIDEBAND_BINS);
}

/** One Fisher-scoring step in log height, centre / width and log width. */
function scoringStep(
  counts: Float64Array,
  { height, centre, width }: Peak,
  background: number,
): { step: number[]; centreError: number } | null {
  const score = [0, 0, 0];
  const information = new Float64Array(9);
  const scoreVariance = new Float64Array(9);
  const windowWidth = Math.max(1, width);
  for (let bin = 0; bin < counts.length; bin++) {
    const distance = bin + 0.5 - centre;
    // A soft edge: with a hard one the result jumps whenever a comb's tooth enters the window.
    const weight = Math.min(1, CORE_SIGMAS + 0.5 - Math.abs(distance) / windowWidth);
    if (weight <= 0) continue;
    const pull = distance / width;
    const signal = height * Math.exp(-0.5 * pull * pull);
    const expected = signal + background;
    const gradient = [signal, signal * pull, signal * pull * pull];
    for (let row = 0; row < 3; row++) {
      score[row] += weight * (counts[bin] / expected - 1) * gradient[row];
      for (let column = 0; column < 3; column++) {
        const term = (weight * gradient[row] * gradient[column]) / expected;
        information[3 * row + column] += term;
        scoreVariance[3 * row + column] += weight * term;
      }
    }
  }
  const decomposition = new LuDecomposition(Matrix.from1DArray(3, 3, information));
  if (decomposition.isSingular()) return null;
  const inverse = decomposition.solve(Matrix.eye(3));
  const covariance = inverse.mmul(Matrix.from1DArray(3, 3, scoreVariance)).mmul(inverse);
  return {
    step: inverse.mmul(Matrix.columnVector(score)).getColumn(0),
    centreError: width * Math.sqrt(covariance.get(1, 1)),
  };
}

function inAxisUnits(axis: Axis, { height, centre, width }: Peak, centreError: number): GaussianCore {
  const binWidth = (axis.max - axis.min) / axis.bins;
  // Binning itself widens a peak (Sheppard's correction).
  const trueWidth = Math.sqrt(width ** 2 - 1 / 12);
  const [mean, sigma] = [axis.min + centre * binWidth, trueWidth * binWidth];
  return {
    mean,
    sigma,
    amplitude: (height * width) / trueWidth,
    meanError: centreError * binWidth,
    rangeMin: Math.max(axis.min, mean - CORE_SIGMAS * sigma),
    rangeMax: Math.min(axis.max, mean + CORE_SIGMAS * sigma),
  };
}
