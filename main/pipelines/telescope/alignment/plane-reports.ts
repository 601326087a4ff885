import { Matrix } from 'ml-matrix';
import type { Plane } from '../../../../common/geometry/geometry.js';
import type { AlignmentMethod, HeldConstant, PlaneAlignment } from '../../../../common/planes/alignment.js';
import { MOVE, moved, noMove } from './moves.js';
import { CONSTANT, constantsOf, withConstants } from './rigid-fit.js';
import { isPlainlyTilted } from './tilt.js';

const NO_ERRORS = new Array<null>(CONSTANT.size).fill(null);
const DERIVATIVE_STEP = 1e-6;

/** `errors` are by `CONSTANT`. */
export function fitted({ name }: Pick<Plane, 'name'>, errors: (number | null)[], held: HeldConstant[]): PlaneAlignment {
  const [positionErrorsMm, orientationErrorsRad] = [errors.slice(0, CONSTANT.tiltX), errors.slice(CONSTANT.tiltX)];
  return { name, positionErrorsMm, orientationErrorsRad, held };
}

export const heldEntirely = (plane: Plane, why: string): PlaneAlignment =>
  fitted(plane, NO_ERRORS, [{ what: 'everything', why }]);

export const unplaced = (plane: Plane, reason: string): PlaneAlignment => ({
  ...fitted(plane, NO_ERRORS, []),
  unplacedReason: reason,
});

/** A DUT that has been fitted, and then put back where it was stated by moving the whole telescope. */
export function asReference(dut: PlaneAlignment): PlaneAlignment {
  const errors = [null, null, dut.positionErrorsMm[2], ...dut.orientationErrorsRad.slice(0, 2), null];
  return fitted(dut, errors, [{ what: 'x, y and turn', why: 'it is the reference' }, ...dut.held]);
}

/** `covariance` is that of the plane's last move. */
export function fittedTracker(plane: Plane, covariance: Matrix, method: AlignmentMethod): PlaneAlignment {
  const constants = constantsOf(plane);
  const derivatives = new Matrix(
    noMove().map((_, move) =>
      constantsOf(moved(withConstants(plane, constants), noMove().with(move, DERIVATIVE_STEP))).map(
        (value, constant) => (value - constants[constant]) / DERIVATIVE_STEP,
      ),
    ),
  );
  const errors: (number | null)[] = derivatives.transpose().mmul(covariance).mmul(derivatives).diag().map(Math.sqrt);
  const held: HeldConstant[] = [];
  const hold = (what: string, why: string, ...heldConstants: number[]): void => {
    for (const constant of heldConstants) errors[constant] = null;
    held.push({ what, why });
  };
  const { z, tiltX, tiltY, turn } = CONSTANT;
  hold('z', "the tracking planes' z set the scale of the slopes", z);
  if (method === 'residual-means') {
    hold('angles', 'they are from the correlations, since this method fits only shifts', tiltX, tiltY, turn);
  } else if (covariance.get(MOVE.aboutX, MOVE.aboutX) === 0) {
    const why = isPlainlyTilted(plane) ? 'two planes must keep their scale' : 'the tracks determine no other';
    hold('tilt', why, tiltX, tiltY);
  }
  return fitted(plane, errors, held);
}
