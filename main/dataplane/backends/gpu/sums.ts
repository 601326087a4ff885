import type { Kernels } from '../backend.js';

/** The axes table holds bin offsets as f32, which counts exactly up to here. */
const MAX_BINS = 2 ** 24;

export function checkBinCount({ name }: Kernels, totals: Float64Array): void {
  if (totals.length > MAX_BINS) throw new Error(`${name} declares more than ${MAX_BINS} histogram bins`);
}

/** Adds what a GPU has summed to the host's totals. */
export function addSums(totals: Float64Array, sums: Uint32Array): void {
  // Most bins of a hit map are empty, and skipping them leaves their pages untouched.
  for (let bin = 0; bin < totals.length; bin++) if (sums[bin] !== 0) totals[bin] += sums[bin];
}
