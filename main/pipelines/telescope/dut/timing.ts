import { fitGaussianCore } from '../../../../common/histograms/gaussian-core.js';
import type { Axis, HistogramSet } from '../../../../common/histograms/histogram.js';
import {
  type Band,
  bandsOf,
  binWidth,
  clippedMoments,
  type PeakMap,
  projectionOf,
  straightened,
} from '../../../../common/histograms/map-columns.js';
import { moments } from '../../../../common/histograms/moments.js';
import { logMoments } from '../../../../common/histograms/spectrum.js';
import { peakMapOf } from '../../../../common/histograms/whole-histogram.js';
import type { Measured, TimingSummary } from '../../../../common/planes/dut-summary.js';
import { sum } from '../../../../common/statistics/sum.js';
import type { TelescopeModel } from '../model.js';
import { type Area, idOf } from './histograms.js';
import { residualWidth, unfolded } from './residual-width.js';

/** The error of σ, times √entries, for a fit that sees only the core. */
const CORE_ERROR = 1;
const MIN_SIGMA_BINS = 0.7;
/** With more of the residuals beyond the range, those within it are no peak but a piece of one. */
const MAX_DISTANT_SHARE = 0.25;

export const statedReferenceNs = (model: TelescopeModel, plane: string): number | undefined =>
  model.requiredPlaneOf(plane)?.timeResolutionNs;

/** The error of a track's time: as the tracking planes' times scatter, or as the required plane states it. */
function referenceOf(
  model: TelescopeModel,
  histograms: HistogramSet,
  plane: string,
  residualNs: number,
): Measured | null {
  const { spec, bins } = histograms.get(idOf('trackTimeError', { plane }));
  if (!model.requiredPlaneOf(plane)) return residualWidth(spec.x, bins.slice());
  const statedNs = statedReferenceNs(model, plane);
  // Corryvreckan demands the key, so geometries often hold a mere guess.
  return statedNs !== undefined && statedNs < residualNs ? { value: statedNs, error: 0 } : null;
}

function coreWidth(axis: Axis, bins: Float64Array, adjusted = (variance: number): number => variance): Measured | null {
  const core = fitGaussianCore(axis, bins);
  // The range cuts such a peak off, or its bins hide it.
  if (
    core &&
    (core.rangeMin === axis.min || core.rangeMax === axis.max || core.sigma < MIN_SIGMA_BINS * binWidth(axis))
  )
    return null;
  // A Gaussian through a flat top, as a coarse clock makes it, is wider than the whole peak.
  const value = core && Math.sqrt(adjusted(Math.min(core.sigma, residualWidth(axis, bins)!.value) ** 2));
  return value ? { value, error: (CORE_ERROR * value) / Math.sqrt(sum(bins)) } : null;
}

/** The variance that time walk leaves, since the charges of one band differ. Tails, which miss the core, do not count. */
function walkWithinBandsNs2({ x }: PeakMap, bands: Band[], seedSpectrum: Float64Array, coreNs2: number): number {
  const charges = bands.map(({ first, end }) =>
    logMoments(seedSpectrum, x.min + first * binWidth(x), x.min + end * binWidth(x)),
  );
  const weighted = bands.map(({ entries }, at) => {
    const [below, above] = [Math.max(0, at - 1), Math.min(bands.length - 1, at + 1)];
    const slope = (bands[above].centre - bands[below].centre) / (charges[above].mean - charges[below].mean);
    return entries * Math.min(coreNs2, slope ** 2 * charges[at].variance || 0);
  });
  return sum(weighted) / sum(bands.map(({ entries }) => entries));
}

/** RMS of the rows' delays, less what their own scatter accounts for. */
function rowSpreadNs(histograms: HistogramSet, area: Area): number {
  const bands = bandsOf(peakMapOf(histograms.get(idOf('timeVsRow', area))));
  const entries = sum(bands.map((band) => band.entries));
  const mean = sum(bands.map((band) => band.entries * band.centre)) / entries;
  const squares = sum(bands.map((band) => band.entries * (band.centre - mean) ** 2));
  const scatter = sum(bands.map(({ rms }) => rms ** 2)) * (1 - 1 / bands.length);
  return Math.sqrt(Math.max(0, squares - scatter) / entries) || 0;
}

/** Of the DUT's time residuals, those that lie beyond the range. */
export function distantShareOf(histograms: HistogramSet, plane: string): number {
  const [outside, inside] = (['distantTimes', 'inPixelTimed'] as const).map((name) =>
    sum(histograms.get(idOf(name, { plane })).bins),
  );
  return outside / (outside + inside) || 0;
}

/** Whether the residuals, with time walk taken out, lie in so few bins that those say little. Needs entries. */
export function isNarrowerThanBins(histograms: HistogramSet, plane: string): boolean {
  const map = peakMapOf(histograms.get(idOf('timeVsCharge', { plane })));
  return clippedMoments(map.y, straightened(map.y, bandsOf(map)), 2).rms < binWidth(map.y);
}

export function timingOf(model: TelescopeModel, histograms: HistogramSet, area: Area): TimingSummary | null {
  if (sum(histograms.get(idOf('inPixelTimed', area)).bins) === 0) return null;
  const map = peakMapOf(histograms.get(idOf('timeVsCharge', area)));
  const raw = projectionOf(map);
  const whole = moments(map.y, raw);
  if (!whole) return null;
  const bands = bandsOf(map);
  const sigmaNs = coreWidth(map.y, raw);
  // Bands are moved by whole bins, which widens the peak; and to centres from the same entries, which narrows it.
  const stepNs = binWidth(map.y);
  const left = bands.map(({ centre }) => centre - stepNs * Math.round(centre / stepNs));
  const meanOf = (power: number): number =>
    sum(bands.map(({ entries }, at) => entries * left[at] ** power)) / whole.entries;
  const seedSpectrum = histograms.get(idOf('seedCharge', area)).bins;
  const correctedSigmaNs = coreWidth(map.y, straightened(map.y, bands), (variance) => {
    const addedNs2 = meanOf(2) - meanOf(1) ** 2 + walkWithinBandsNs2(map, bands, seedSpectrum, variance);
    return (variance - addedNs2) / (1 - (bands.length - 1) / whole.entries);
  });
  const reference = referenceOf(model, histograms, area.plane, correctedSigmaNs?.value ?? whole.rms);
  const isCutOff = distantShareOf(histograms, area.plane) > MAX_DISTANT_SHARE;
  const own = (sigma: Measured | null): Measured | null => {
    if (!sigma || isCutOff) return null;
    return reference ? unfolded(sigma, reference) : sigma;
  };
  return {
    meanNs: whole.mean,
    rmsNs: whole.rms,
    sigmaNs: sigmaNs?.value ?? null,
    correctedSigmaNs: correctedSigmaNs?.value ?? null,
    referenceNs: reference?.value ?? null,
    resolutionNs: own(sigmaNs),
    correctedResolutionNs: own(correctedSigmaNs),
    rowSpreadNs: area.region === undefined ? rowSpreadNs(histograms, area) : null,
  };
}
