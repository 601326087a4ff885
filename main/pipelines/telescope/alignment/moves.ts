import type { Geometry, Plane, Vector3 } from '../../../../common/geometry/geometry.js';
import {
  aboutAxis,
  anglesOf,
  compose,
  rotate,
  type Rotation,
  rotationOf,
  transpose,
} from '../../../../common/geometry/rotation.js';
import { record } from '../../../dataplane/layout.js';
import { withTiltTimes } from './tilt.js';

/** A small move of a plane: shifts in mm, and turns in rad about global axes through its centre. */
export const MOVE = record('x', 'y', 'aboutZ', 'aboutX', 'aboutY');
export type Move = number[];

export const noMove = (): Move => new Array<number>(MOVE.size).fill(0);

/** The alignment cannot go on. The message says why, and what to try. */
export class AlignmentFailure extends Error {}

export function oriented(plane: Plane, rotation: Rotation): Plane {
  const nearRad = plane.orientationMode === 'xyz' ? plane.orientationRad : undefined;
  return { ...plane, orientationMode: 'xyz', orientationRad: anglesOf(rotation, nearRad) };
}

export function moved(plane: Plane, move: Move): Plane {
  if (move.every((amount) => amount === 0)) return plane;
  const [x, y, z] = plane.positionMm;
  const positionMm: Vector3 = [x + move[MOVE.x], y + move[MOVE.y], z];
  const turns = [aboutAxis(2, move[MOVE.aboutZ]), aboutAxis(1, move[MOVE.aboutY]), aboutAxis(0, move[MOVE.aboutX])];
  return oriented({ ...plane, positionMm }, compose(...turns, rotationOf(plane)));
}

/** Shifts and turns the `moving` planes together about z, so that one of them is back where it was stated. */
export function withPlaneRestored(geometry: Geometry, stated: Plane, moving: string[]): Geometry {
  const found = geometry.planes.find(({ name }) => name === stated.name)!;
  // A mirrored or tilted reference cannot be undone by turning the rest; only the part about z is.
  const change = compose(rotationOf(withTiltTimes(stated, 0)), transpose(rotationOf(withTiltTimes(found, 0))));
  const turn = aboutAxis(2, change[8] > 0 ? Math.atan2(change[3], change[0]) : 0);
  const planes = geometry.planes.map((plane) => {
    if (!moving.includes(plane.name)) return plane;
    const [x, y] = rotate(turn, [
      plane.positionMm[0] - found.positionMm[0],
      plane.positionMm[1] - found.positionMm[1],
      0,
    ]);
    const positionMm: Plane['positionMm'] = [stated.positionMm[0] + x, stated.positionMm[1] + y, plane.positionMm[2]];
    return oriented({ ...plane, positionMm }, compose(turn, rotationOf(plane)));
  });
  return { ...geometry, planes };
}
