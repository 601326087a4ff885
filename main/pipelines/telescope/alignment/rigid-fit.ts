import { inverse, Matrix } from 'ml-matrix';
import type { Plane, Vector3 } from '../../../../common/geometry/geometry.js';
import { record } from '../../../dataplane/layout.js';
import type { PlaneResponse } from './plane-response.js';
import { withAngles, xyzAnglesOf } from './tilt.js';

/** A plane's position in mm and its `xyz` angles in rad. */
export const CONSTANT = record('x', 'y', 'z', 'tiltX', 'tiltY', 'turn');

const MAX_STEPS = 12;
const DERIVATIVE_STEP = 1e-6;
const SETTLED_CHI2 = 0.01;
/** Near 0° a tilt's derivative vanishes, and a full step would overshoot. */
const STEP_SHARES = [1, 0.3, 0.1, 0.01];

export const constantsOf = (plane: Plane): number[] => [...plane.positionMm, ...xyzAnglesOf(plane)];

export function withConstants(plane: Plane, constants: number[]): Plane {
  const positionMm = constants.slice(0, CONSTANT.tiltX) as Vector3;
  return withAngles({ ...plane, positionMm }, constants.slice(CONSTANT.tiltX) as Vector3);
}

export interface RigidFit {
  plane: Plane;
  chi2: number;
  /** By `CONSTANT`; null for those that were held. */
  errors: (number | null)[];
}

/** Moves the `free` constants of a plane to the nearest minimum of χ². */
export function fitRigidly(response: PlaneResponse, start: Plane, free: number[]): RigidFit {
  const stepped = (plane: Plane, steps: number[]): Plane =>
    withConstants(
      plane,
      constantsOf(plane).map((value, constant) => value + (steps[free.indexOf(constant)] ?? 0)),
    );
  let [plane, chi2] = [start, response.chi2(start)];
  for (let count = 1; ; count++) {
    const misfit = response.misfit(plane);
    const derivatives = new Matrix(
      free.map((constant) => {
        const nudges = free.map((other) => Number(other === constant) * DERIVATIVE_STEP);
        return response.misfit(stepped(plane, nudges)).map((value, at) => (value - misfit[at]) / DERIVATIVE_STEP);
      }),
    );
    const weighted = derivatives.mmul(response.weight);
    // The small term keeps what nothing measures in its place.
    const covariance = inverse(weighted.mmul(derivatives.transpose()).add(Matrix.eye(free.length, free.length, 1e-6)));
    const steps = covariance.mmul(weighted.mmul(Matrix.columnVector(misfit))).neg();
    const chi2Before = chi2;
    for (const share of STEP_SHARES) {
      const tried = stepped(plane, Matrix.mul(steps, share).to1DArray());
      const triedChi2 = response.chi2(tried);
      if (!(triedChi2 < chi2)) continue;
      [plane, chi2] = [tried, triedChi2];
      break;
    }
    if (chi2Before - chi2 > SETTLED_CHI2 && count < MAX_STEPS) continue;
    const errors = constantsOf(plane).map((_, constant) => {
      const at = free.indexOf(constant);
      return at < 0 ? null : Math.sqrt(covariance.get(at, at));
    });
    return { plane, chi2, errors };
  }
}
