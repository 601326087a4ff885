// A geometry often states no resolution, and the momentum is often a guess. The tracking planes' own residuals show by
// how much each is off, so the track's error at a DUT is scaled to them.
import { inverse, Matrix } from 'ml-matrix';
import type { HistogramSet } from '../../../../common/histograms/histogram.js';
import type { Measured } from '../../../../common/planes/dut-summary.js';
import { layerList } from '../layers.js';
import type { TelescopeModel } from '../model.js';
import { residualWidth } from './residual-width.js';

/** The variance of a track's position, in mm²: from the clusters' errors, and from scattering. */
type Parts = [clusters: number, scattering: number];

/** Of the logarithms of the two factors, before any residual is known. */
const PRIOR_SIGMA = 1.5;
/** How well a variance can be expected to follow the model, which has no tails. */
const MODEL_ERROR = 0.05;
/** A much coarser plane says nothing about the planes that make the track. */
const MAX_SIGMA_RATIO = 3;
const ITERATIONS = 20;

const solved = new WeakMap<TelescopeModel, Parts[]>();

/** By local x and y of each layer in turn, for tracks that are fitted without that layer. */
function partsOf(model: TelescopeModel): Parts[] {
  const { layers, searches, trackModel, brokenLines } = model;
  const solve = (layer: number): Parts[] => {
    const { gain } = trackModel.fit(searches[layer].layerSet);
    return [0, 1].map((axis) => brokenLines.varianceParts(gain, 2 * layer + axis));
  };
  if (!solved.has(model)) solved.set(model, [...layers.keys()].flatMap(solve));
  return solved.get(model)!;
}

/** From the stated resolutions, material and momentum. */
export function expectedPointingUm(model: TelescopeModel, layer: number, axis: number): number {
  const [clusters, scattering] = partsOf(model)[2 * layer + axis];
  return 1000 * Math.sqrt(clusters + scattering);
}

function measuredVariances(
  model: TelescopeModel,
  histograms: HistogramSet,
  axis: number,
): (Measured & { parts: Parts })[] {
  const tracking = layerList(model.mainSearch.layerSet);
  const bestMm = Math.min(...tracking.map((layer) => model.layers[layer].sigmaMm[axis]));
  return tracking.flatMap((layer) => {
    const { plane, sigmaMm } = model.layers[layer];
    const { spec, bins } = histograms.get(`residual-${'xy'[axis]}/${plane.name}`);
    const widthUm = residualWidth(spec.x, bins.slice());
    if (!widthUm?.value || sigmaMm[axis] > MAX_SIGMA_RATIO * bestMm) return [];
    const [clusters, scattering] = partsOf(model)[2 * layer + axis];
    const error = Math.hypot(MODEL_ERROR, (2 * widthUm.error) / widthUm.value);
    return { value: (widthUm.value / 1000) ** 2, error, parts: [clusters + sigmaMm[axis] ** 2, scattering] };
  });
}

/** Fits one factor for each of the `Parts` to the tracking planes' residuals along this axis. */
export function pointingUm(model: TelescopeModel, histograms: HistogramSet, layer: number, axis: number): Measured {
  const variances = measuredVariances(model, histograms, axis);
  let logFactors = [0, 0];
  const scaled = (parts: Parts): { variance: number; gradient: Matrix } => {
    const [clusters, scattering] = parts.map((part, at) => part * Math.exp(logFactors[at]));
    const variance = clusters + scattering;
    return { variance, gradient: Matrix.columnVector([clusters / variance, scattering / variance]) };
  };
  let [covariance, chi2] = [Matrix.eye(2), 0];
  for (let iteration = 0; iteration < ITERATIONS; iteration++) {
    const information = Matrix.eye(2).div(PRIOR_SIGMA ** 2);
    const score = Matrix.columnVector(logFactors).div(-(PRIOR_SIGMA ** 2));
    chi2 = 0;
    for (const { value, error, parts } of variances) {
      const { variance, gradient } = scaled(parts);
      const pull = Math.log(value / variance) / error;
      information.add(gradient.mmul(gradient.transpose()).div(error ** 2));
      score.add(gradient.mul(pull / error));
      chi2 += pull ** 2;
    }
    covariance = inverse(information);
    const step = covariance.mmul(score).to1DArray();
    logFactors = logFactors.map((value, at) => value + Math.max(-1, Math.min(1, step[at])));
    if (Math.hypot(...step) < 1e-3) break;
  }
  const { variance, gradient } = scaled(partsOf(model)[2 * layer + axis]);
  const misfit = Math.max(1, chi2 / Math.max(1, variances.length - 2));
  const fitted = misfit * gradient.transpose().mmul(covariance).mmul(gradient).get(0, 0);
  const value = 1000 * Math.sqrt(variance);
  return { value, error: (value / 2) * Math.sqrt(fitted + MODEL_ERROR ** 2) };
}
