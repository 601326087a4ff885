import type { Geometry, Plane } from '../../../common/geometry/geometry.js';
import type { Setup } from '../../../common/setup/setup.js';
import type { ActiveFault } from '../../../common/setup/simulation.js';
import { asMounted } from '../mounting.js';
import { simulationSettingsOf } from '../settings.js';
import { misalign } from './misalign.js';

/** Where the planes really stand. */
export function trueGeometry(setup: Setup, faults: readonly ActiveFault[]): Geometry {
  const { seed, misalignmentUm, misrotationMrad } = simulationSettingsOf(setup);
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
