import type { Kernels } from '../backend.js';

/** The axes table holds bin offsets as f32, which counts exactly up to here. */
const MAX_BINS = 2 ** 24;
const GROUP_BINS = 32;

export function checkBinCount({ name }: Kernels, totals: Float64Array): void {
  if (totals.length <= MAX_BINS) return;
  const remedy = 'Use the back end "cpu", or ask for fewer regions or bins';
  throw new Error(`${name} declares more than ${MAX_BINS} histogram bins, which is all that a GPU can fill. ${remedy}`);
}

/** Adds what a GPU has summed to the host's totals. */
export function addSums(totals: Float64Array, sums: Uint32Array): void {
  let bin = 0;
  // Skipping empty bins leaves their pages untouched. They are tested in groups, since single ones cannot be predicted.
  for (; bin + GROUP_BINS <= totals.length; bin += GROUP_BINS) {
    let any = 0;
    for (let at = bin; at < bin + GROUP_BINS; at++) any |= sums[at];
    if (any !== 0) for (let at = bin; at < bin + GROUP_BINS; at++) totals[at] += sums[at];
  }
  for (; bin < totals.length; bin++) totals[bin] += sums[bin];
}
