import type { Plane, Vector3 } from '../../../../common/geometry/geometry.js';
import { aboutAxis, anglesOf, compose, type Rotation, rotationOf } from '../../../../common/geometry/rotation.js';
import { record } from '../../../dataplane/layout.js';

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
