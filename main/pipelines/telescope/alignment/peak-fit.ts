import { Matrix, solve } from 'ml-matrix';
import type { Pair, Plane } from '../../../../common/geometry/geometry.js';
import type { Peak } from './correlation-peak.js';
import { MOVE, type Move, noMove } from './moves.js';
import type { Pairs } from './pairs.js';
import { type Projection, projectionOf } from './tilt.js';

const MAX_REFINEMENTS = 25;
const WINDOW_SIGMAS = 4;
/** The fit has settled when neither its centre nor its widths change by this share of a width. */
const SETTLED = 1e-3;

/** Each row is one way in which the centre's six numbers may change. */
const RIGID = new Matrix([
  [1, 0, 0, 0, 0, 0],
  [0, 0, 0, 1, 0, 0],
  [0, 0, -1, 0, 1, 0],
]);
const STRETCHED = Matrix.eye(6);

/** A Gaussian on a flat background. */
interface Shape {
  /** For x and then y: its value at the plane's centre, and how it grows with a cluster's arm from there in x and y. */
  centre: Float64Array;
  sigmaMm: Pair;
  signal: number;
  backgroundPerMm2: number;
}

/** Over the pairs near the peak, each weighed by how likely it is signal. Distances are in units of the widths. */
class Moments {
  inside = 0;
  sum = 0;
  armX = 0;
  armY = 0;
  armXx = 0;
  armXy = 0;
  armYy = 0;
  /** The distances, times what each number of the centre multiplies. */
  readonly pulls = new Float64Array(6);
  readonly squares = new Float64Array(2);

  constructor({ length, anchorXMm, anchorYMm, xMm, yMm }: Pairs, planeMm: Float64Array, shape: Shape) {
    const { pulls, squares } = this;
    const { centre } = shape;
    const perX = 1 / shape.sigmaMm[0];
    const perY = 1 / shape.sigmaMm[1];
    const height = (shape.signal * perX * perY) / (2 * Math.PI);
    for (let pair = 0; pair < length; pair++) {
      const armX = anchorXMm[pair] - planeMm[0] - xMm[pair];
      const armY = anchorYMm[pair] - planeMm[1] - yMm[pair];
      const x = (xMm[pair] - centre[0] - centre[1] * armX - centre[2] * armY) * perX;
      const y = (yMm[pair] - centre[3] - centre[4] * armX - centre[5] * armY) * perY;
      if (Math.abs(x) > WINDOW_SIGMAS || Math.abs(y) > WINDOW_SIGMAS) continue;
      const density = height * Math.exp(-(x * x + y * y) / 2);
      const share = density / (density + shape.backgroundPerMm2);
      const sharedX = share * armX;
      const sharedY = share * armY;
      this.inside++;
      this.sum += share;
      this.armX += sharedX;
      this.armY += sharedY;
      this.armXx += sharedX * armX;
      this.armXy += sharedX * armY;
      this.armYy += sharedY * armY;
      pulls[0] += share * x;
      pulls[1] += sharedX * x;
      pulls[2] += sharedY * x;
      pulls[3] += share * y;
      pulls[4] += sharedX * y;
      pulls[5] += sharedY * y;
      squares[0] += share * x * x;
      squares[1] += share * y * y;
    }
  }

  /** The best change of the centre in these ways, and the χ² that it gains for each pair. */
  step(ways: Matrix, sigmaMm: Pair): { steps: number[]; gain: number } {
    const { sum, armX, armY, armXx, armXy, armYy } = this;
    const arms = new Matrix([
      [sum, armX, armY],
      [armX, armXx, armXy],
      [armY, armXy, armYy],
    ]);
    // The added terms are a prior of 1 rad, for beams too narrow to show a rotation.
    const normal = Matrix.diag([0, 0.5, 0.5, 0, 0.5, 0.5]).add(
      Matrix.diag(sigmaMm.map((sigma) => sigma ** -2)).kroneckerProduct(arms),
    );
    const pulls = Matrix.columnVector(this.pulls.map((pull, at) => pull / sigmaMm[Math.floor(at / 3)]));
    const steps = ways.transpose().mmul(solve(ways.mmul(normal).mmul(ways.transpose()), ways.mmul(pulls)));
    return { steps: steps.to1DArray(), gain: steps.dot(pulls) / sum };
  }
}

/** Fits the pairs around a peak as a Gaussian on a flat background, by expectation and maximisation. */
export class PeakFit {
  private shape: Shape;
  private moments: Moments | undefined;

  /** Fits a shift and a rotation. `minWidthMm` keeps the Gaussian from collapsing onto one point of the pixel lattice. */
  constructor(
    private readonly pairs: Pairs,
    readonly plane: Plane,
    peak: Peak,
    private readonly minWidthMm: Pair,
  ) {
    const centre = Float64Array.of(peak.centreMm[0], 0, 0, peak.centreMm[1], 0, 0);
    const sigmaMm = peak.widthMm.map((widthMm, axis) => Math.max(widthMm, minWidthMm[axis])) as Pair;
    this.shape = { centre, sigmaMm, signal: peak.pairs, backgroundPerMm2: peak.backgroundPerMm2 };
    this.refine(RIGID);
  }

  get signalPairs(): number {
    return Math.round(this.shape.signal);
  }

  get sigmaMm(): Pair {
    return this.shape.sigmaMm;
  }

  /** The larger of the peak's widths in x and y, each over the width of the beam; 0 if they are only the pixels'. */
  get widthPerBeam(): number {
    if (!this.moments) return Infinity;
    const { sum, armX, armY, armXx, armYy } = this.moments;
    const beamMm = [armXx / sum - (armX / sum) ** 2, armYy / sum - (armY / sum) ** 2].map(Math.sqrt);
    return Math.max(...this.sigmaMm.map((sigma, axis) => (sigma > this.minWidthMm[axis] ? sigma / beamMm[axis] : 0)));
  }

  /** The χ² that a stretch would gain for each pair. */
  get stretchGain(): number {
    return this.moments?.step(STRETCHED, this.sigmaMm).gain ?? 0;
  }

  get move(): Move {
    const [xMm, , , yMm, tangent] = this.shape.centre;
    return Object.assign(noMove(), { [MOVE.x]: xMm, [MOVE.y]: yMm, [MOVE.aboutZ]: Math.atan(tangent) });
  }

  get projection(): Projection {
    const [, xx, xy, , yx, yy] = this.shape.centre;
    const [a, b, c, d] = projectionOf(this.plane);
    return [a + xx * a + xy * c, b + xx * b + xy * d, c + yx * a + yy * c, d + yx * b + yy * d];
  }

  /** Goes on to fit a stretch as well. */
  stretch(): void {
    this.refine(STRETCHED);
  }

  private refine(ways: Matrix): void {
    this.pairs.place(this.plane);
    for (let refinement = 0; refinement < MAX_REFINEMENTS; refinement++) {
      const last = this.shape;
      const moments = new Moments(this.pairs, Float64Array.from(this.plane.positionMm), last);
      const { inside, sum, squares } = moments;
      if (sum < 1) break;
      this.moments = moments;
      const { steps, gain } = moments.step(ways, last.sigmaMm);
      const sigmaMm = last.sigmaMm.map((sigma, axis) =>
        Math.max(this.minWidthMm[axis], sigma * Math.sqrt(squares[axis] / sum)),
      ) as Pair;
      this.shape = {
        centre: last.centre.map((value, at) => value + steps[at]),
        sigmaMm,
        signal: sum,
        backgroundPerMm2: (inside - sum + 1) / (4 * WINDOW_SIGMAS ** 2 * last.sigmaMm[0] * last.sigmaMm[1]),
      };
      const growths = [...sigmaMm.map((sigma, axis) => sigma / last.sigmaMm[axis]), sum / last.signal];
      if (gain + Math.hypot(...growths.map((growth) => growth - 1)) ** 2 < SETTLED ** 2) break;
    }
  }
}
