import type { HistogramView } from '../histograms/histogram-wire.js';
import { binCentre } from '../histograms/histogram.js';
import { sum } from '../statistics/sum.js';

/** Slices wider than bins, so that the comb of a binary read-out does not count against a peak. */
const SLICES = 8;
const REACH_SIGMAS = 2.5;
const SIDEBAND_SIGMAS = 4;
const MAX_MISPLACED_SHARE = 0.15;
/** Far beyond chance for so few slices. */
const MIN_CHI2 = 50;

/** True if the peak differs from its Gaussian fit both significantly and visibly, as a wide pixel's box does. */
export function isClearlyNotGaussian({ core, bins, x }: Pick<HistogramView, 'core' | 'bins' | 'x'>): boolean {
  // The height at a bin's centre says little about a peak narrower than the bin.
  if (!core || core.sigma < (x.max - x.min) / x.bins) return false;
  const pulls = Array.from(bins, (_, bin) => (binCentre(x, bin) - core.mean) / core.sigma);
  const sideband = Array.from(bins).filter((_, bin) => Math.abs(pulls[bin]) > SIDEBAND_SIGMAS);
  const background = sum(sideband) / Math.max(1, sideband.length);
  const slices = Array.from({ length: SLICES }, () => ({ seen: 0, fitted: 0 }));
  pulls.forEach((pull, bin) => {
    if (Math.abs(pull) >= REACH_SIGMAS) return;
    const slice = slices[Math.floor((SLICES * (pull / REACH_SIGMAS + 1)) / 2)];
    slice.seen += bins[bin];
    slice.fitted += background + core.amplitude * Math.exp(-0.5 * pull ** 2);
  });
  const misplaced = sum(slices.map(({ seen, fitted }) => Math.abs(seen - fitted)));
  const chi2 = sum(slices.map(({ seen, fitted }) => (seen - fitted) ** 2 / Math.max(1, fitted)));
  return chi2 > MIN_CHI2 && misplaced > MAX_MISPLACED_SHARE * sum(slices.map(({ seen }) => seen));
}
