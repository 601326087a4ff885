import type { TelescopeModel } from '../model.js';

/** Slopes within this many widths of the beam's must all be accepted. */
const ACCEPTED_SIGMAS = 3;
const MIN_CENTRAL_SHARE = 0.25;

/** Sums that are zero when the beam runs along z without a twist: slope x, slope y, and x * slope y - y * slope x. */
class BeamSums {
  tracks = 0;
  readonly values = new Float64Array(3);

  add(xMm: number, yMm: number, slopeX: number, slopeY: number): void {
    this.tracks++;
    this.values[0] += slopeX;
    this.values[1] += slopeY;
    this.values[2] += xMm * slopeY - yMm * slopeX;
  }
}

/**
 * Tracks cannot tell a sheared or twisted telescope from a straight one, so the beam decides. Near the edges the planes
 * accept only some slopes, which would bias its direction; central tracks are used where there are enough of them.
 */
export class BeamFrame {
  readonly all = new BeamSums();
  readonly central = new BeamSums();
  private readonly squares = [0, 0];

  /** `divergenceRad` comes from the iteration before. */
  constructor(
    private readonly model: TelescopeModel,
    private readonly divergenceRad: number,
  ) {}

  /** Returns whether the track is central. */
  add(xMm: number, yMm: number, slopeX: number, slopeY: number): boolean {
    const isCentral = this.isCentral(xMm, yMm);
    this.all.add(xMm, yMm, slopeX, slopeY);
    if (isCentral) this.central.add(xMm, yMm, slopeX, slopeY);
    this.squares[0] += slopeX * slopeX;
    this.squares[1] += slopeY * slopeY;
    return isCentral;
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
