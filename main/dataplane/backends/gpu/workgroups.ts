/** WebGPU allows no more workgroups than this along an axis. */
export const MAX_ROWS = 65_535;

/** Stands in where an adapter names no width, or is software. */
export const USUAL_SUBGROUP_WIDTH = 32;

/** Kernels may count on the first; every adapter allows the second. */
const LANES = { min: 32, max: 256 };

/** A whole number of the adapter's subgroups, so that no lane of one stands idle. */
export function workgroupSizeFor(subgroupWidth: number, subgroups = 2): number {
  return Math.min(LANES.max, Math.max(LANES.min, subgroups * subgroupWidth));
}
