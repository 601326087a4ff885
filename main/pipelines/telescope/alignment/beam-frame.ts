import type { TelescopeModel } from '../model.js';

/** Slopes within this many widths of the beam's must all be accepted. */
const ACCEPTED_SIGMAS = 3;
const MIN_CENTRAL_SHARE = 0.25;

/** Sums that are zero when the beam runs along z without a twist: slope x, slope y, and x * slope y - y * slope x. */
class BeamSums {
  tracks = 0;
  readonly values = new Float64Array(3);
  private readonly squares = new Float64Array(3);

  add(xMm: number, yMm: number, slopeX: number, slopeY: number): void {
    const twistMm = xMm * slopeY - yMm * slopeX;
    this.tracks++;
    this.values[0] += slopeX;
    this.values[1] += slopeY;
    this.values[2] += twistMm;
    this.squares[0] += slopeX * slopeX;
    this.squares[1] += slopeY * slopeY;
    this.squares[2] += twistMm * twistMm;
  }

  /** Of one track's part in each sum. */
  get variances(): number[] {
    return [...this.squares].map((square, at) =>
      Math.max(0, square / this.tracks - (this.values[at] / this.tracks) ** 2),
    );
  }
}

/**
 * Tracks cannot tell a sheared or twisted telescope from a straight one, so the beam decides. Near the edges the planes
 * accept only some slopes, which would bias its direction; central tracks are used where there are enough of them.
 */
export class BeamFrame {
  readonly all = new BeamSums();
  readonly central = new BeamSums();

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
    return isCentral;
  }

  get sums(): BeamSums {
    return this.central.tracks >= MIN_CENTRAL_SHARE * this.all.tracks ? this.central : this.all;
  }

  /** The larger of the two projections' widths. */
  get measuredDivergenceRad(): number {
    return Math.sqrt(Math.max(...this.all.variances.slice(0, 2)));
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
