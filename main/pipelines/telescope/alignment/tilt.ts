import type { Pair, Plane, Vector3 } from '../../../../common/geometry/geometry.js';
import { anglesOf, rotationOf } from '../../../../common/geometry/rotation.js';

export const DEGREE_RAD = Math.PI / 180;
/** Beyond this, a tilt changes the hits enough to be fitted in any data. */
const PLAIN_TILT_RAD = 15 * DEGREE_RAD;
/** The reconstruction refuses a plane that stands nearly edge-on. */
const MAX_TILT_RAD = 85 * DEGREE_RAD;

/** Row by row: how a point of a plane moves in global x and y when it moves in local x and y. */
export type Projection = [number, number, number, number];

export function projectionOf(plane: Plane): Projection {
  const r = rotationOf(plane);
  return [r[0], r[1], r[3], r[4]];
}

/** The angle between a plane's normal and the z axis, whichever side faces the beam. */
export function tiltOf(plane: Plane): number {
  return Math.acos(Math.min(1, Math.abs(rotationOf(plane)[8])));
}

export const isPlainlyTilted = (plane: Plane): boolean => tiltOf(plane) > PLAIN_TILT_RAD;

/** Of the `xyz` angles, the first two tilt a plane and the last turns it about the beam. */
export function xyzAnglesOf(plane: Plane): Vector3 {
  return plane.orientationMode === 'xyz' ? plane.orientationRad : anglesOf(rotationOf(plane));
}

export function withAngles(plane: Plane, orientationRad: Vector3): Plane {
  return { ...plane, orientationMode: 'xyz', orientationRad };
}

/** With 0, the plane that faces the beam. With −1, the opposite tilt, which looks the same to a parallel beam. */
export function withTiltTimes(plane: Plane, factor: number): Plane {
  const [a, b, c] = xyzAnglesOf(plane);
  const scaled = (angleRad: number): number => {
    const facingRad = Math.PI * Math.round(angleRad / Math.PI);
    return facingRad + factor * (angleRad - facingRad) + 0;
  };
  return withAngles(plane, [scaled(a), scaled(b), c]);
}

/** How much wider the beam looks on a plane than it is. A tilt gives 1 / cos − 1 along one direction, and 0 across it. */
export interface Stretch {
  /** A unit vector in local coordinates. */
  direction: Pair;
  along: number;
  /** Never more than `along`. */
  across: number;
}

export function stretchOf([xx, xy, yx, yy]: Projection): Stretch {
  const [uu, uv, vv] = [xx * xx + yx * yx, xx * xy + yx * yy, xy * xy + yy * yy];
  const [mean, half] = [(uu + vv) / 2, Math.hypot((uu - vv) / 2, uv)];
  const angleRad = Math.atan2(-2 * uv, vv - uu) / 2;
  return {
    direction: [Math.cos(angleRad), Math.sin(angleRad)],
    along: 1 / Math.sqrt(Math.max(0, mean - half)) - 1,
    across: 1 / Math.sqrt(mean + half) - 1,
  };
}

export const tiltFor = (stretch: number): number => Math.min(MAX_TILT_RAD, Math.acos(1 / (1 + Math.max(0, stretch))));

/** The plane, tilted and turned to come nearest to this projection. The tilt has either sign. */
export function projectedAs(plane: Plane, projection: Projection): Plane {
  const [xx, xy, yx, yy] = projection;
  const { direction, along } = stretchOf(projection);
  const tiltRad = tiltFor(along);
  const [depthX, depthY] = direction.map((part) => part * Math.sin(tiltRad));
  const a = Math.atan2(depthY, Math.sign(xx * yy - xy * yx) * Math.cos(tiltRad));
  const b = -Math.asin(depthX);
  const [ux, vx, uy, vy] = projectionOf(withAngles(plane, [a, b, 0]));
  const c = Math.atan2(yx * ux + yy * vx - xx * uy - xy * vy, xx * ux + xy * vx + yx * uy + yy * vy);
  return withAngles(plane, anglesOf(rotationOf(withAngles(plane, [a, b, c])), xyzAnglesOf(plane)));
}
