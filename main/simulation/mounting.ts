import type { Plane, Vector3 } from '../../common/geometry/geometry.js';
import type { PlaneSetup, Setup } from '../../common/setup/setup.js';

/** Accepting an alignment changes what the setup says, and moves no plane. */
export function asMounted({ geometry, alignedShiftMm, alignedTurnDeg }: PlaneSetup): Plane {
  const less = (values: Vector3, added: number[] = [], scale = 1): Vector3 =>
    values.map((value, axis) => value - scale * (added[axis] ?? 0)) as Vector3;
  return {
    ...geometry,
    positionMm: less(geometry.positionMm, alignedShiftMm),
    orientationRad: less(geometry.orientationRad, alignedTurnDeg, Math.PI / 180),
  };
}

/** The sign of the voltage that biases a plane in reverse. */
export function biasSign(plane: PlaneSetup, setup: Setup): 1 | -1 {
  return setup.chips[plane.chip].bias.polarity === 'positive' ? 1 : -1;
}
