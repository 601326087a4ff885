import type { TelescopeModel } from '../model.js';

/** Slopes within this many widths of the beam's must all be accepted. */
const ACCEPTED_SIGMAS = 3;
const MIN_CENTRAL_SHARE = 0.25;

/** Sums that are zero when the beam runs along z without a twist: slope x, slope y, and x * slope y - y * slope x. */
class BeamSums {
  tracks = 0;
  readonly values = new Float64Array(3);
  /** Of each value by each alignment parameter. */
  readonly derivatives: Float64Array[];

  constructor(parameterCount: number) {
    this.derivatives = [0, 1, 2].map(() => new Float64Array(parameterCount));
  }
}

/**
 * Tracks cannot tell a sheared or twisted telescope from a straight one, so the beam decides. Near the edges the planes
 * accept only some slopes, which would bias its direction; central tracks are used where there are enough of them.
 */
export class BeamFrame {
  readonly all: BeamSums;
  readonly central: BeamSums;
  private readonly squares = [0, 0];

  /** `divergenceRad` comes from the iteration before. */
  constructor(
    private readonly model: TelescopeModel,
    private readonly divergenceRad: number,
    parameterCount: number,
  ) {
    this.all = new BeamSums(parameterCount);
    this.central = new BeamSums(parameterCount);
  }

  /** Returns the sums that this track counts in, for the caller to add its derivatives to. */
  add(xMm: number, yMm: number, slopeX: number, slopeY: number): BeamSums[] {
    const counted = this.isCentral(xMm, yMm) ? [this.all, this.central] : [this.all];
    for (const sums of counted) {
      sums.tracks++;
      sums.values[0] += slopeX;
      sums.values[1] += slopeY;
      sums.values[2] += xMm * slopeY - yMm * slopeX;
    }
    this.squares[0] += slopeX * slopeX;
    this.squares[1] += slopeY * slopeY;
    return counted;
  }

  get sums(): BeamSums {
    return this.central.tracks >= MIN_CENTRAL_SHARE * this.all.tracks ? this.central : this.all;
  }

  /** The larger of the two projections' widths. */
  get measuredDivergenceRad(): number {
    const { tracks, values } = this.all;
    return Math.sqrt(
      Math.max(0, ...this.squares.map((square, axis) => square / tracks - (values[axis] / tracks) ** 2)),
    );
  }

  private isCentral(xMm: number, yMm: number): boolean {
    const { layers } = this.model;
    for (const { plane, jacobian, positionMm } of layers) {
      if (plane.isDut) continue;
      const marginMm = ACCEPTED_SIGMAS * this.divergenceRad * (positionMm[2] - layers[0].positionMm[2]);
      const x = xMm - positionMm[0];
      const y = yMm - positionMm[1];
      if (Math.abs(jacobian[0] * x + jacobian[1] * y) + marginMm > (plane.columns * plane.pitchMm[0]) / 2) return false;
      if (Math.abs(jacobian[2] * x + jacobian[3] * y) + marginMm > (plane.rows * plane.pitchMm[1]) / 2) return false;
    }
    return true;
  }
}
