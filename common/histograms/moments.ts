import { binCentre, type Axis } from './histogram.js';

export interface Moments {
  entries: number;
  mean: number;
  /** About the mean. */
  rms: number;
}

/** Takes every entry to lie at its bin's centre. Null for an empty histogram. */
export function moments(axis: Axis, bins: ArrayLike<number>): Moments | null {
  let entries = 0;
  let sum = 0;
  for (let bin = 0; bin < axis.bins; bin++) {
    entries += bins[bin];
    sum += bins[bin] * binCentre(axis, bin);
  }
  if (entries <= 0) return null;
  const mean = sum / entries;
  // A second pass, because a narrow peak far from zero would cancel in <x²> - <x>².
  let squares = 0;
  for (let bin = 0; bin < axis.bins; bin++) squares += bins[bin] * (binCentre(axis, bin) - mean) ** 2;
  return { entries, mean, rms: Math.sqrt(squares / entries) };
}
