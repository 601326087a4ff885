import type { Plane } from '../../../../common/geometry/geometry.js';
import type { PlaneResponse } from './plane-response.js';
import { CONSTANT, constantsOf, fitRigidly, type RigidFit } from './rigid-fit.js';
import {
  DEGREE_RAD,
  projectedAs,
  projectionOf,
  stretchOf,
  tiltFor,
  tiltOf,
  withAngles,
  withTiltTimes,
  xyzAnglesOf,
} from './tilt.js';

export const TILTS = [CONSTANT.tiltX, CONSTANT.tiltY];

/** How much lower χ² must be: for a tilt against none, for none against the stated one, and so on. */
const GAIN = { tilt: 20, noTilt: 9, sign: 12, pitch: 25 };
/** A stretch across the tilt is the pitch's, if it is this significant and this share of what the tilt would explain. */
const ACROSS = { sigmas: 4.5, share: 0.25 };
/** A smaller stated tilt says nothing of the sign. */
const MIN_SIGNED_RAD = 0.5 * DEGREE_RAD;
const LIMIT_SIGMAS = 2;

export interface TiltFit extends RigidFit {
  /** `none`: the stated tilt is ruled out, and no other is seen. `pitch`: the stretch is not that of a tilt. */
  finding: 'tilt' | 'none' | 'as-stated' | 'pitch';
  /** Of a `tilt`. */
  sign?: 'measured' | 'stated' | 'positive';
  /** The fit with the stated tilt. */
  asStated: RigidFit;
  /** The largest tilt that the stretch allows. */
  limitRad: number;
  /** The stretch across the tilt, which no tilt explains; 0 if it is not significant. */
  across: number;
}

/**
 * Compares the stated tilt, no tilt, and the best tilt of either sign. `excusesShrinking` is for a plane whose neighbours
 * may be tilted too, which makes it look smaller.
 */
export function fitTilt(response: PlaneResponse, stated: Plane, excusesShrinking = false): TiltFit {
  const untilting = [CONSTANT.x, CONSTANT.y, CONSTANT.turn, ...(response.isDivergent ? [CONSTANT.z] : [])];
  const projected = projectedAs({ ...stated, positionMm: response.plane.positionMm }, response.projection);
  const [tiltX, tiltY] = xyzAnglesOf(stated);
  const asStated = fitRigidly(response, withAngles(projected, [tiltX, tiltY, xyzAnglesOf(projected)[2]]), untilting);
  const facing = tiltOf(stated) > 0 ? fitRigidly(response, withTiltTimes(asStated.plane, 0), untilting) : asStated;

  const { direction, along, across } = stretchOf(response.projection);
  const isAcross = Math.abs(across) > ACROSS.sigmas * response.stretchError([-direction[1], direction[0]]);
  const common = {
    asStated,
    limitRad: tiltFor(Math.max(0, along) + LIMIT_SIGMAS * response.stretchError(direction)),
    across: isAcross ? across : 0,
  };
  const unexplained = excusesShrinking ? common.across : Math.abs(common.across);
  if (unexplained > ACROSS.share * Math.abs(Math.max(0, along) - stretchOf(projectionOf(stated)).along)) {
    return { ...asStated, ...common, finding: 'pitch' };
  }

  if (facing.chi2 > GAIN.tilt && along > 0) {
    const fit = fitBothSigns(response, projected, stated, [...untilting, ...TILTS]);
    if (response.depthChi2(fit.plane) > response.depthChi2(asStated.plane) + GAIN.pitch) {
      return { ...asStated, ...common, finding: 'pitch' };
    }
    if (facing.chi2 > fit.chi2 + GAIN.tilt) return { ...fit, ...common, finding: 'tilt' };
  }
  return asStated.chi2 > facing.chi2 + GAIN.noTilt
    ? { ...facing, ...common, finding: 'none' }
    : { ...asStated, ...common, finding: 'as-stated' };
}

/** Gives a tilt the sign of the stated one, or else that which makes its larger angle positive. */
export function signedAsStated(tilted: Plane, stated: Plane): { plane: Plane; sign: 'stated' | 'positive' } {
  const [[x, y], [statedX, statedY]] = [tilted, stated].map((plane) => {
    const facing = constantsOf(withTiltTimes(plane, 0));
    return TILTS.map((tilt) => constantsOf(plane)[tilt] - facing[tilt]);
  });
  const statedRad = (x * statedX + y * statedY) / Math.hypot(x, y);
  const isStated = Math.abs(statedRad) > MIN_SIGNED_RAD;
  const plane = withTiltTimes(tilted, (isStated ? statedRad : x + y) < 0 ? -1 : 1);
  return { plane, sign: isStated ? 'stated' : 'positive' };
}

function fitBothSigns(
  response: PlaneResponse,
  start: Plane,
  stated: Plane,
  free: number[],
): RigidFit & Pick<TiltFit, 'sign'> {
  const { plane, sign } = signedAsStated(start, stated);
  const [assumed, opposite] = [1, -1].map((factor) => fitRigidly(response, withTiltTimes(plane, factor), free));
  if (Math.abs(assumed.chi2 - opposite.chi2) < GAIN.sign) return { ...assumed, sign };
  return { ...(assumed.chi2 < opposite.chi2 ? assumed : opposite), sign: 'measured' };
}
