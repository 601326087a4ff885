import { inverse, Matrix } from 'ml-matrix';
import type { Pair, Plane } from '../../../../common/geometry/geometry.js';
import { rotate, rotationOf } from '../../../../common/geometry/rotation.js';
import { sum } from '../../../../common/statistics/sum.js';
import { MatchSums, weightedMean, weightsOf } from './match-sums.js';
import type { Matches } from './matches.js';
import { type Projection, projectionOf } from './tilt.js';
import type { TrackErrors } from './track-errors.js';

/** Of the nine changes: where each local axis has its shift and its two gradients, and where the depth has its own. */
const [SHIFTS, DEPTH] = [[0, 3], 6];
/** So wide that they only keep what nothing measures finite. */
const PRIORS = [100, 1, 1, 100, 1, 1, 1e4, 10, 10];
/** Slopes count only if their variance is this many times what a parallel beam would show. */
const MIN_SLOPE_VARIANCE_RATIO = 2;
/** Errors that more tracks do not shrink. */
const SYSTEMATIC = {
  /** No sensor's scale is known better: silicon grows this much in 8 K. */
  stretch: 2e-5,
  /** Pixels and edges fake a stretch of up to (residual / beam size)². This share of that is taken. */
  pixelShare: 0.5,
  /** Of the correction of z for the tracks' errors. */
  correctionShare: 0.3,
  /** Of the largest that it could be. Material is often a guess, so only a shift beyond that rules out the stated z. */
  boundShare: 1 / 3,
};
/** Clusters on a lattice can agree exactly, which says nothing of their precision. */
const MIN_VARIANCE_SHARE = 0.02;

/**
 * What the matches say of where a plane stands. Residuals are linear in nine changes: two shifts, the four entries of the
 * plane's projection along the beam, and its depth with two gradients, which only a divergent beam shows. Unlike angles,
 * these stay linear at a tilt of 0°, so one pass over the matches gives the χ² of any placement.
 */
export class PlaneResponse {
  /** Whether the tracks' slopes differ by more than their errors. */
  readonly isDivergent: boolean;
  /** The inverse of the changes' covariance. */
  readonly weight: Matrix;
  private readonly covariance: Matrix;
  /** As `weight`, without the systematic errors. */
  private readonly normal = Matrix.diag(PRIORS.map((prior) => prior ** -2));
  private readonly measured: number[];
  private readonly centreMm: Pair;
  private readonly meanSlope: Pair;
  private readonly present: number[];

  /** `plane` is where the matches were made. */
  constructor(
    readonly plane: Plane,
    matches: Matches,
    errors: TrackErrors[],
  ) {
    const weights = weightsOf(plane, matches, errors);
    this.centreMm = matches.crossingsMm.map((values) => weightedMean(values, weights)) as Pair;
    this.meanSlope = matches.slopes.map((values) => weightedMean(values, weights)) as Pair;
    this.present = this.seenAlongBeam(plane);
    const toLocal = inverseProjection(this.present);

    const gradient = PRIORS.map(() => 0);
    const systematic = PRIORS.map(() => 0);
    const depth = { information: 0, correction: 0, bound: 0 };
    errors.forEach(({ pointingMm2, residualMm2, slopeRad2, slopeResidualMm }, axis) => {
      const sums = new MatchSums(matches, weights, axis, this.centreMm, this.meanSlope, toLocal[axis]);
      const count = sums.product(0, 0);
      const varianceMm2 = Math.max(sums.varianceMm2, MIN_VARIANCE_SHARE * residualMm2);
      const hasSlopes = sums.product(3, 3) / count > MIN_SLOPE_VARIANCE_RATIO * slopeRad2;
      const changes = [SHIFTS[axis], ...(hasSlopes ? [DEPTH] : [])].flatMap((first) => [first, first + 1, first + 2]);
      changes.forEach((change, a) => {
        gradient[change] += sums.withResidual[a] / varianceMm2;
        changes.forEach((other, b) =>
          this.normal.set(change, other, this.normal.get(change, other) + sums.product(a, b) / varianceMm2),
        );
      });
      const stretch = SHIFTS[axis] + 1 + axis;
      gradient[stretch] += (count * pointingMm2) / varianceMm2;
      const blurMm2 = Math.max(varianceMm2, plane.pitchMm[axis] ** 2 / 12);
      const faked = (SYSTEMATIC.pixelShare * blurMm2 * count) / (sums.product(1 + axis, 1 + axis) + blurMm2);
      systematic[stretch] = Math.hypot(SYSTEMATIC.stretch, faked);
      if (!hasSlopes) return;
      depth.information += (sums.product(3, 3) - count * slopeRad2) / varianceMm2;
      depth.correction += (count * slopeResidualMm) / varianceMm2;
      depth.bound += (count * Math.sqrt(pointingMm2 * slopeRad2)) / varianceMm2;
    });
    gradient[DEPTH] += depth.correction;
    this.isDivergent = depth.information > 0;
    if (this.isDivergent) {
      const doubt = Math.hypot(SYSTEMATIC.correctionShare * depth.correction, SYSTEMATIC.boundShare * depth.bound);
      systematic[DEPTH] = doubt / depth.information;
    }
    const statistical = inverse(this.normal);
    this.measured = statistical.mmul(Matrix.columnVector(gradient)).neg().to1DArray();
    this.covariance = statistical.add(Matrix.diag(systematic.map((error) => error ** 2)));
    this.weight = inverse(this.covariance);
  }

  /** The changes that lead to this placement, less the measured ones. */
  misfit(plane: Plane): number[] {
    return this.changesTo(plane).map((change, at) => change - this.measured[at]);
  }

  chi2(plane: Plane): number {
    return quadraticForm(this.weight, this.misfit(plane));
  }

  /** Without the systematic errors, so that planes with the same tracks can be compared. */
  statisticalChi2(plane: Plane): number {
    return quadraticForm(this.normal, this.misfit(plane));
  }

  /** Only of how the depth changes across the plane, which tells a tilt from a pitch. */
  depthChi2(plane: Plane): number {
    const gradients = [DEPTH + 1, DEPTH + 2];
    return quadraticForm(inverse(this.covariance.selection(gradients, gradients)), this.misfit(plane).slice(DEPTH + 1));
  }

  /** The sum of the squares of how far this placement moves the residuals, in units of their width. */
  moveChi2(plane: Plane): number {
    return quadraticForm(this.normal, this.changesTo(plane));
  }

  /** The projection along z that fits best, whether or not a rigid plane can have it. */
  get projection(): Projection {
    const [, uu, uv, , vu, vv] = this.measured;
    const [[a, b], [c, d]] = inverseProjection([0, 1 - uu, -uv, 0, -vu, 1 - vv]);
    const [xx, xy, yx, yy] = projectionOf(this.plane);
    return [xx * a + xy * c, xx * b + xy * d, yx * a + yy * c, yx * b + yy * d];
  }

  /** The relative error of the scale along a local direction. */
  stretchError([x, y]: Pair): number {
    return Math.sqrt(quadraticForm(this.covariance, [0, x * x, x * y, 0, x * y, y * y, 0, 0, 0]));
  }

  private changesTo(plane: Plane): number[] {
    const seen = this.seenAlongBeam(plane);
    const global = seen.map((value, at) => value - this.present[at]);
    const local = inverseProjection(seen).flatMap(([x, y]) =>
      [0, 1, 2].map((term) => x * global[term] + y * global[3 + term]),
    );
    return [...local, ...global.slice(DEPTH)];
  }

  /** For x, y and z in turn: where the matches' centre lies, and how that changes with local x and y. */
  private seenAlongBeam(plane: Plane): number[] {
    const r = rotationOf(plane);
    const centreMm = rotate(r, [...this.centreMm, 0]);
    const [x, y, z] = [0, 1, 2].map((axis) => [plane.positionMm[axis] + centreMm[axis], r[3 * axis], r[3 * axis + 1]]);
    return [...[x, y].flatMap((row, axis) => row.map((value, term) => value - this.meanSlope[axis] * z[term])), ...z];
  }
}

/** Row by row, from the first six of nine changes. */
function inverseProjection([, xx, xy, , yx, yy]: number[]): Pair[] {
  const determinant = xx * yy - xy * yx;
  return [
    [yy / determinant, -xy / determinant],
    [-yx / determinant, xx / determinant],
  ];
}

function quadraticForm(matrix: Matrix, values: number[]): number {
  return sum(values.map((left, a) => left * sum(values.map((right, b) => matrix.get(a, b) * right))));
}
