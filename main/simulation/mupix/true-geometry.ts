import type { Geometry, Plane, Vector3 } from '../../../common/geometry/geometry.js';
import type { PlaneSetup, Setup } from '../../../common/setup/setup.js';
import { type ActiveFault, type SimulationSetup, simulationSchema } from '../../../common/setup/simulation.js';
import { misalign } from '../telescope/misalign.js';

/** A setup of real devices can be emulated too. */
export function simulationOf(setup: Setup): SimulationSetup {
  return setup.simulation ?? simulationSchema.parse({});
}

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

/** Where the planes really stand. */
export function trueGeometry(setup: Setup, faults: readonly ActiveFault[]): Geometry {
  const { seed, misalignmentUm, misrotationMrad } = simulationOf(setup);
  const { planes, scatterers } = misalign(
    { planes: setup.planes.map(asMounted), scatterers: setup.scatterers },
    { seed, offsetMm: misalignmentUm / 1000, rotationRad: misrotationMrad / 1000 },
  );
  const knocked = (plane: Plane): Plane => {
    const knock = faults.filter((fault) => fault.kind === 'knocked-plane').find((fault) => fault.plane === plane.name);
    const [xMm, yMm, zMm] = plane.positionMm;
    return knock ? { ...plane, positionMm: [xMm + knock.xUm / 1000, yMm + knock.yUm / 1000, zMm] } : plane;
  };
  return { planes: planes.map(knocked), scatterers };
}
