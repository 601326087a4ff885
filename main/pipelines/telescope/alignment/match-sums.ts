import type { Pair, Plane } from '../../../../common/geometry/geometry.js';
import { rotationOf } from '../../../../common/geometry/rotation.js';
import { sum } from '../../../../common/statistics/sum.js';
import type { Matches } from './matches.js';
import { robustWeight } from './step.js';
import type { TrackErrors } from './track-errors.js';

/** The matrix's edge cuts a cluster short. This allows for a sensor of 300 µm, whose clusters grow with its tilt. */
const EDGE = { halfThicknessMm: 0.15, minPixels: 16, maxShare: 0.25 };

/** What a residual is fitted against: 1, the crossing's local x and y, and the local slope times each of these. */
const TERMS = 6;

/** How much each match counts. Those at the edge do not, unless they are most of them. */
export function weightsOf(plane: Plane, matches: Matches, errors: TrackErrors[]): Float64Array {
  const { centreMm, widthMm } = matches.core();
  const r = rotationOf(plane);
  const chi2s = new Float64Array(matches.length);
  const isAtEdge = new Uint8Array(matches.length);
  [plane.columns, plane.rows].forEach((pixels, axis) => {
    const { pointingMm2, residualMm2 } = errors[axis];
    const pitchMm = plane.pitchMm[axis];
    const reach = 1 + Math.round((EDGE.halfThicknessMm * Math.abs(r[6 + axis] / r[8])) / pitchMm);
    const limitMm =
      pixels < EDGE.minPixels ? Infinity : pitchMm * (pixels / 2 - Math.min(reach, EDGE.maxShare * pixels));
    // An inclined or noisy sensor may have far wider residuals than its pitch suggests.
    const varianceMm2 = Math.max(residualMm2, widthMm[axis] ** 2);
    // A cut on this mean of track and cluster favours no sign of the residual.
    const share = Math.min(1, pointingMm2 / varianceMm2);
    const [crossingsMm, residualsMm] = [matches.crossingsMm[axis], matches.residualsMm[axis]];
    for (let at = 0; at < chi2s.length; at++) {
      const residualMm = residualsMm[at] - centreMm[axis];
      chi2s[at] += (residualMm * residualMm) / varianceMm2;
      if (Math.abs(crossingsMm[at] + share * residualsMm[at]) > limitMm) isAtEdge[at] = 1;
    }
  });
  const hasInside = 2 * sum(isAtEdge) < chi2s.length;
  for (let at = 0; at < chi2s.length; at++) chi2s[at] = hasInside && isAtEdge[at] ? 0 : robustWeight(chi2s[at] / 2);
  return chi2s;
}

export function weightedMean(values: Float64Array, weights: Float64Array): number {
  let weighted = 0;
  for (let at = 0; at < weights.length; at++) weighted += weights[at] * values[at];
  return weighted / sum(weights);
}

/** The weighted sums of a least-squares fit of the residuals along one local axis against the `TERMS`. */
export class MatchSums {
  /** On and below the diagonal. */
  private readonly products = new Float64Array(TERMS * TERMS);
  readonly withResidual = new Float64Array(TERMS);
  /** Of the residuals, as far as they enter the fit, and without what a shift or a stretch explains. */
  readonly varianceMm2: number;

  /** `toLocal` turns global slopes into the one along this axis. */
  constructor(matches: Matches, weights: Float64Array, axis: number, centreMm: Pair, meanSlope: Pair, toLocal: Pair) {
    const { products, withResidual } = this;
    const [[xsMm, ysMm], [slopesX, slopesY]] = [matches.crossingsMm, matches.slopes];
    const residualsMm = matches.residualsMm[axis];
    const meanMm = weightedMean(residualsMm, weights);
    const terms = new Float64Array(TERMS).fill(1);
    let squaresMm2 = 0;
    let weightedSquaresMm2 = 0;
    for (let at = 0; at < weights.length; at++) {
      terms[1] = xsMm[at] - centreMm[0];
      terms[2] = ysMm[at] - centreMm[1];
      terms[3] = toLocal[0] * (meanSlope[0] - slopesX[at]) + toLocal[1] * (meanSlope[1] - slopesY[at]);
      terms[4] = terms[3] * terms[1];
      terms[5] = terms[3] * terms[2];
      for (let a = 0; a < TERMS; a++) {
        const weighted = weights[at] * terms[a];
        withResidual[a] += weighted * residualsMm[at];
        for (let b = 0; b <= a; b++) products[a * TERMS + b] += weighted * terms[b];
      }
      const squareMm2 = weights[at] * (residualsMm[at] - meanMm) ** 2;
      squaresMm2 += squareMm2;
      weightedSquaresMm2 += weights[at] * squareMm2;
    }
    const [x, y, xx, xy, yy] = [
      withResidual[1],
      withResidual[2],
      this.product(1, 1),
      this.product(1, 2),
      this.product(2, 2),
    ];
    const explained = (x * x * yy - 2 * x * y * xy + y * y * xx) / (xx * yy - xy * xy) / squaresMm2 || 0;
    this.varianceMm2 = ((1 - explained) * weightedSquaresMm2) / products[0];
  }

  product(a: number, b: number): number {
    return this.products[Math.max(a, b) * TERMS + Math.min(a, b)];
  }
}
