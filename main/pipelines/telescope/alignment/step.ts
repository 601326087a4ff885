import type { Matrix } from 'ml-matrix';
import type { Candidate } from '../cpu/candidate.js';
import type { Clusters } from '../cpu/clusters.js';
import type { ModelLayer } from '../model.js';
import type { BeamFrame } from './beam-frame.js';
import { MOVE, type Move } from './moves.js';

export const MIN_TRACKS = 30;

export interface Solution {
  /** By layer. */
  moves: Move[];
  /** Of each tracking layer's move; zero for what is held. */
  covariances: Matrix[];
  /** The number that the least-measured layer had. */
  tracks: number;
  chi2PerNdf: number | null;
}

/** One iteration of the telescope's alignment: it sees every track, then says how to move each layer. */
export interface AlignmentStep {
  readonly beam: BeamFrame;
  add(track: Candidate, clusters: Clusters): void;
  solve(): Solution;
}

/** Tracks beyond three times the expected χ² count less and less, so that tails and fakes do not pull. */
export function robustWeight(chi2PerNdf: number): number {
  return Math.min(1, 3 / Math.max(chi2PerNdf, 1));
}

/**
 * How the residuals along the layer's local x and then y change with each `MOVE`, for a track of these slopes that
 * crosses at this local point.
 */
export function residualDerivatives(
  { rotation: r }: ModelLayer,
  { slopeX, slopeY }: Candidate,
  xMm: number,
  yMm: number,
  into: Float64Array,
  at: number,
): void {
  const armX = r[0] * xMm + r[1] * yMm;
  const armY = r[3] * xMm + r[4] * yMm;
  const armZ = r[6] * xMm + r[7] * yMm;
  const perNormal = 1 / (r[2] * slopeX + r[5] * slopeY + r[8]);
  for (let axis = 0; axis < 2; axis++, at += MOVE.size) {
    // Moving the plane along its normal slides the crossing along the track.
    const slide = (r[axis] * slopeX + r[axis + 3] * slopeY + r[axis + 6]) * perNormal;
    const gx = r[axis] - slide * r[2];
    const gy = r[axis + 3] - slide * r[5];
    const gz = r[axis + 6] - slide * r[8];
    into[at + MOVE.x] = gx;
    into[at + MOVE.y] = gy;
    into[at + MOVE.aboutZ] = armX * gy - armY * gx;
    into[at + MOVE.aboutX] = armY * gz - armZ * gy;
    into[at + MOVE.aboutY] = armZ * gx - armX * gz;
  }
}
