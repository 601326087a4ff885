import type { Axis } from '../../../../common/histograms/histogram.js';
import { binWidth, clippedMoments } from '../../../../common/histograms/map-columns.js';
import type { Measured } from '../../../../common/planes/dut-summary.js';
import { sum } from '../../../../common/statistics/sum.js';

const MIN_ENTRIES = 10;
/** Wrong matches lie beyond this, and the whole box of a binary pixel within it. */
const CLIP_RMS = 5;

/** The RMS without far outliers, and without what the bins add to it. Null for too few entries. */
export function residualWidth(axis: Axis, bins: Float64Array): Measured | null {
  if (sum(bins) < MIN_ENTRIES) return null;
  const { entries, rms } = clippedMoments(axis, bins, CLIP_RMS);
  const value = Math.sqrt(Math.max(0, rms ** 2 - binWidth(axis) ** 2 / 12));
  return { value, error: value / Math.sqrt(2 * entries) };
}

/** One width less another in quadrature. Null if that leaves less than its own error. */
export function unfolded(whole: Measured, part: Measured): Measured | null {
  const value = Math.sqrt(whole.value ** 2 - part.value ** 2);
  const error = Math.hypot(whole.value * whole.error, part.value * part.error) / value;
  return value > error ? { value, error } : null;
}
