import type { Pair } from '../../../common/geometry/geometry.js';
import type { Random } from '../random.js';

export interface Beam {
  profile: 'gaussian' | 'flat';
  /** Global x and y, at the z of the first plane. */
  centreMm: Pair;
  /** Sigma of a Gaussian spot; half the width of a flat one. */
  sizeMm: Pair;
  /** Mean dx/dz and dy/dz. */
  slope: Pair;
  divergenceRad: Pair;
  /** Triggerless: particles arrive at random at this mean rate. */
  rateHz: number;
  /** Triggered: the number in every event, or its mean. */
  particlesPerEvent: number;
  multiplicity: 'fixed' | 'poisson';
  /** Triggered: the mean number of further particles in an event, which only slow planes see. */
  outOfTimePerEvent: number;
}

export const DEFAULT_BEAM: Beam = {
  profile: 'gaussian',
  centreMm: [0, 0],
  sizeMm: [2, 1],
  slope: [0, 0],
  divergenceRad: [0.001, 0.001],
  rateHz: 100_000,
  particlesPerEvent: 1,
  multiplicity: 'fixed',
  outOfTimePerEvent: 0,
};

/** A straight line at the z of the first plane. */
export interface Ray {
  xMm: number;
  yMm: number;
  slopeX: number;
  slopeY: number;
}

/** Overwrites `ray` with a new particle of the beam. */
export function drawRay(beam: Beam, random: Random, ray: Ray): void {
  const isFlat = beam.profile === 'flat';
  ray.xMm = beam.centreMm[0] + beam.sizeMm[0] * (isFlat ? 2 * random.uniform() - 1 : random.gaussian());
  ray.yMm = beam.centreMm[1] + beam.sizeMm[1] * (isFlat ? 2 * random.uniform() - 1 : random.gaussian());
  ray.slopeX = beam.slope[0] + beam.divergenceRad[0] * random.gaussian();
  ray.slopeY = beam.slope[1] + beam.divergenceRad[1] * random.gaussian();
}
