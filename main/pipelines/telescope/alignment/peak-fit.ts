import { Matrix, solve } from 'ml-matrix';
import type { Pair, Plane } from '../../../../common/geometry/geometry.js';
import type { Peak } from './correlation-peak.js';
import { MOVE, type Move, noMove } from './moves.js';
import type { Pairs } from './pairs.js';

const MAX_REFINEMENTS = 25;
const WINDOW_SIGMAS = 4;
/** The fit has settled when neither its centre nor its widths change by this share of a width. */
const SETTLED = 1e-3;

/** A Gaussian on a flat background, whose centre is shifted and turned about the plane's. */
interface Shape {
  move: Move;
  sigmaX: number;
  sigmaY: number;
  signal: number;
  backgroundPerMm2: number;
}

/** Over the pairs near the peak, each weighed by how likely it is signal. Lengths are in units of the widths. */
class Moments {
  inside = 0;
  sum = 0;
  sumX = 0;
  sumY = 0;
  sumXx = 0;
  sumYy = 0;
  // The arms are the derivatives by the rotation.
  armX = 0;
  armY = 0;
  armSquared = 0;
  torque = 0;

  constructor({ length, anchorXMm, anchorYMm, xMm, yMm }: Pairs, centreMm: Float64Array, shape: Shape) {
    const centreX = centreMm[0];
    const centreY = centreMm[1];
    const shiftX = +shape.move[MOVE.x];
    const shiftY = +shape.move[MOVE.y];
    const turn = +shape.move[MOVE.aboutZ];
    const perX = 1 / shape.sigmaX;
    const perY = 1 / shape.sigmaY;
    const height = (shape.signal * perX * perY) / (2 * Math.PI);
    for (let pair = 0; pair < length; pair++) {
      const byTurnX = (centreY + yMm[pair] - anchorYMm[pair]) * perX;
      const x = (xMm[pair] - shiftX) * perX - turn * byTurnX;
      const byTurnY = (anchorXMm[pair] - centreX - xMm[pair]) * perY;
      const y = (yMm[pair] - shiftY) * perY - turn * byTurnY;
      if (Math.abs(x) > WINDOW_SIGMAS || Math.abs(y) > WINDOW_SIGMAS) continue;
      const density = height * Math.exp(-(x * x + y * y) / 2);
      const share = density / (density + shape.backgroundPerMm2);
      this.inside++;
      this.sum += share;
      this.sumX += share * x;
      this.sumY += share * y;
      this.sumXx += share * x * x;
      this.sumYy += share * y * y;
      this.armX += share * byTurnX;
      this.armY += share * byTurnY;
      this.armSquared += share * (byTurnX * byTurnX + byTurnY * byTurnY);
      this.torque += share * (byTurnX * x + byTurnY * y);
    }
  }
}

/**
 * Fits a shift and a rotation of `plane` to the pairs around a peak, as a Gaussian on a flat background, by expectation
 * and maximisation. `minWidthMm` keeps the Gaussian from collapsing onto one point of the pixel lattice.
 */
export function fitPeak(pairs: Pairs, plane: Plane, peak: Peak, minWidthMm: Pair): { move: Move; pairs: number } {
  pairs.place(plane);
  const move = noMove();
  [move[MOVE.x], move[MOVE.y]] = peak.centreMm;
  const [sigmaX, sigmaY] = peak.widthMm.map((widthMm, axis) => Math.max(widthMm, minWidthMm[axis]));
  let shape: Shape = { move, sigmaX, sigmaY, signal: peak.pairs, backgroundPerMm2: peak.backgroundPerMm2 };
  for (let refinement = 0; refinement < MAX_REFINEMENTS; refinement++) {
    const moments = new Moments(pairs, Float64Array.from(plane.positionMm), shape);
    const { inside, sum, sumX, sumY, sumXx, sumYy, armX, armY, armSquared, torque } = moments;
    if (sum < 1) break;
    // The added one is a prior of 1 rad, for beams too narrow to show a rotation.
    const normal = new Matrix([
      [sum, 0, armX],
      [0, sum, armY],
      [armX, armY, armSquared + 1],
    ]);
    const [stepX, stepY, stepTurn] = solve(normal, Matrix.columnVector([sumX, sumY, torque])).to1DArray();
    const last = shape;
    move[MOVE.x] += stepX * last.sigmaX;
    move[MOVE.y] += stepY * last.sigmaY;
    move[MOVE.aboutZ] += stepTurn;
    shape = {
      move,
      sigmaX: Math.max(minWidthMm[0], last.sigmaX * Math.sqrt(sumXx / sum)),
      sigmaY: Math.max(minWidthMm[1], last.sigmaY * Math.sqrt(sumYy / sum)),
      signal: sum,
      backgroundPerMm2: (inside - sum + 1) / (4 * WINDOW_SIGMAS ** 2 * last.sigmaX * last.sigmaY),
    };
    const growths = (['sigmaX', 'sigmaY', 'signal'] as const).map((name) => shape[name] / last[name] - 1);
    if (Math.hypot(stepX, stepY, stepTurn * Math.sqrt(armSquared / sum), ...growths) < SETTLED) break;
  }
  // The fit is linear, so what it finds is the angle's tangent.
  move[MOVE.aboutZ] = Math.atan(move[MOVE.aboutZ]);
  return { move, pairs: Math.round(shape.signal) };
}
