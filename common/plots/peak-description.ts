// The numbers and the fitted curve that a plot gives for a peak.
import type { GaussianCore } from '../histograms/gaussian-core.js';
import type { HistogramView } from '../histograms/histogram-wire.js';
import { type Axis, binaryRms } from '../histograms/histogram.js';
import { type LandauGauss, landauGaussCurve } from '../histograms/landau-gauss.js';
import { binWidth } from '../histograms/map-columns.js';
import type { Moments } from '../histograms/moments.js';
import { formatNumber, NO_VALUE } from '../text/format.js';
import { roundedLike, unitOf, withUnit } from './axis-text.js';
import { isClearlyNotGaussian } from './core-shape.js';
import type { Curve, Fact, Range } from './figure.js';

export interface PeakDescription {
  facts: Fact[];
  curve?: Curve;
  /** Only a guide to the eye, so it gives way to overlays. */
  box?: Curve;
  /** Follows the title of the axis. */
  remark?: string;
}

const FIT_REACH_SIGMAS = 2.5;
const FIT_POINTS = 61;

function fitCurve(label: string, [from, to]: Range, heightAt: (x: number) => number): Curve {
  const x = Array.from({ length: FIT_POINTS }, (_, point) => from + ((to - from) * point) / (FIT_POINTS - 1));
  return { label, shape: 'line', colour: 1, x, y: x.map(heightAt) };
}

function meanAndWidth(axis: Axis, labels: [string, string], mean?: number, width?: number): Fact[] {
  if (mean === undefined || width === undefined) return labels.map((label) => ({ label, value: NO_VALUE }));
  return [
    { label: labels[0], value: roundedLike(mean, formatNumber(width)) + unitOf(axis) },
    { label: labels[1], value: withUnit(width, axis) },
  ];
}

function gaussian(axis: Axis, { amplitude, mean, sigma }: GaussianCore, drawnWidth: number): PeakDescription {
  const facts = meanAndWidth(axis, ['Fit mean', 'Fit σ'], mean, sigma);
  // A peak narrower than a bin would tower over the data.
  if (sigma < drawnWidth / 2) return { facts };
  const height = (amplitude * drawnWidth) / binWidth(axis);
  const range: Range = [mean - FIT_REACH_SIGMAS * sigma, mean + FIT_REACH_SIGMAS * sigma];
  return {
    facts,
    curve: fitCurve('Gaussian core fit', range, (x) => height * Math.exp(-0.5 * ((x - mean) / sigma) ** 2)),
  };
}

function landau(axis: Axis, fit: LandauGauss): PeakDescription {
  const [error, width] = [formatNumber(fit.mpvError, 2), formatNumber(fit.width)];
  const densityAt = landauGaussCurve(fit);
  return {
    facts: [
      { label: 'MPV', value: `${roundedLike(fit.mpv, error)} ± ${error}${unitOf(axis)}` },
      { label: 'Width', value: width + unitOf(axis) },
      { label: 'σ', value: roundedLike(fit.sigma, width) + unitOf(axis) },
    ],
    curve: fitCurve('Landau-Gauss fit', [fit.rangeMin, fit.rangeMax], (x) => densityAt(x) * binWidth(axis)),
  };
}

/** What pixels without shared charge give for perfect tracks: a box one pitch wide. */
function pixelBox(pitch: number, { entries, mean }: Moments, drawnWidth: number): Curve {
  const height = (entries * drawnWidth) / pitch;
  const x = [-1, -1, 1, 1].map((side) => mean + (side * pitch) / 2);
  return { label: 'Box of one pitch', shape: 'line', colour: 1, dashed: true, x, y: [0, height, height, 0] };
}

/** The curve is for bins that are `drawnWidth` wide. */
export function describePeak(view: HistogramView, drawnWidth: number): PeakDescription {
  const { x, core, landauGauss, moments, spec } = view;
  if (view.y || view.denominator || x.logOf) return { facts: [] };
  if (landauGauss) return landau(x, landauGauss);
  // The far tail is cut off, so its mean would not be that of the clusters.
  if (spec.landauGauss) return { facts: [], remark: moments ? 'no Landau fit' : undefined };
  // The σ of a fit that does not describe the peak would be taken for a resolution.
  if (core && (spec.isClocked || !isClearlyNotGaussian(view))) return gaussian(x, core, drawnWidth);
  const facts = meanAndWidth(x, ['Mean', 'RMS'], moments?.mean, moments?.rms);
  if (!spec.pitch || !moments) return { facts, remark: core ? 'not Gaussian, so no fit' : undefined };
  return {
    facts: [...facts, { label: 'Pitch/√12', value: withUnit(binaryRms(spec.pitch), x) }],
    box: pixelBox(spec.pitch, moments, drawnWidth),
  };
}
