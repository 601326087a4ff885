import { inverse, Matrix } from 'ml-matrix';
import { ETA_KNOTS } from '../../../../../common/geometry/geometry.js';

const STEPS = ETA_KNOTS - 1;
/** Per entry, from a curve that follows every knot to a straight line. */
const STIFFNESSES = [1e-4, 1e-3, 1e-2, 0.1, 1, 10, 100];
/** Where no entries are, as with few ToT values, the curve goes on flat rather than running off. */
const TENSION = 1e-3;

/** A cluster two pixels wide. Both numbers run from 0 at the first pixel's centre to 1 at the second's. */
export interface EtaEntry {
  centre: number;
  track: number;
}

const knotBelow = (centre: number): number => Math.max(0, Math.min(STEPS - 1, Math.floor(centre * STEPS)));

export function etaAt(curve: number[], centre: number): number {
  const knot = knotBelow(centre);
  return curve[knot] + (centre * STEPS - knot) * (curve[knot + 1] - curve[knot]);
}

/** The matrix of the sum of squares of a difference, such as [-1, 1], taken along the knots. */
function roughness(difference: number[]): Matrix {
  const rows = Matrix.zeros(ETA_KNOTS - difference.length + 1, ETA_KNOTS);
  for (let row = 0; row < rows.rows; row++) difference.forEach((weight, at) => rows.set(row, row + at, weight));
  return rows.transpose().mmul(rows);
}

/**
 * The mean track position against the centre of gravity: least squares of a broken line, with a penalty on its bends.
 * Generalised cross-validation chooses the penalty, so few entries give a nearly straight line.
 */
export function fitEtaCurve(entries: EtaEntry[]): number[] {
  const [normal, right] = [Matrix.zeros(ETA_KNOTS, ETA_KNOTS), Matrix.zeros(ETA_KNOTS, 1)];
  const add = (matrix: Matrix, row: number, column: number, value: number): void =>
    void matrix.set(row, column, matrix.get(row, column) + value);
  let squares = 0;
  for (const { centre, track } of entries) {
    const knot = knotBelow(centre);
    const weights = [knot + 1 - centre * STEPS, centre * STEPS - knot];
    for (const a of [0, 1]) {
      add(right, knot + a, 0, weights[a] * track);
      for (const b of [0, 1]) add(normal, knot + a, knot + b, weights[a] * weights[b]);
    }
    squares += track * track;
  }
  const held = Matrix.add(normal, roughness([-1, 1]).mul(TENSION * Math.sqrt(entries.length)));
  const bends = roughness([1, -2, 1]);
  const fits = STIFFNESSES.map((stiffness) => {
    const solver = inverse(Matrix.add(held, Matrix.mul(bends, stiffness * entries.length)));
    const knots = solver.mmul(right);
    const left = squares - 2 * knots.dot(right) + knots.dot(normal.mmul(knots));
    return { knots, score: left / (entries.length - solver.mmul(normal).trace()) ** 2 };
  });
  const { knots } = fits.reduce((best, other) => (other.score < best.score ? other : best));
  // Four decimals are 5 nm of a 50 µm pixel, and keep a setup readable.
  return knots.to1DArray().map((value) => Number(value.toFixed(4)) + 0);
}
