import { referenceIndex, type Geometry, type Plane } from '../../../common/geometry/geometry.js';
import { aboutAxis, anglesOf, compose, rotationOf } from '../../../common/geometry/rotation.js';
import { Random, STREAMS } from '../random.js';

export interface Misalignment {
  seed: number;
  offsetMm: number;
  rotationRad: number;
}

/**
 * Moves every plane but the reference in x and y, and turns it about the global z through its centre,
 * each by 50 to 100 % of the given size in either direction.
 */
export function misalign(geometry: Geometry, { seed, offsetMm, rotationRad }: Misalignment): Geometry {
  const random = new Random(seed, STREAMS.misalignment);
  const draw = (size: number): number => (random.uniform() < 0.5 ? -size : size) * (0.5 + 0.5 * random.uniform());
  const reference = referenceIndex(geometry);
  const planes = geometry.planes.map((plane, index): Plane => {
    if (index === reference) return plane;
    const [xMm, yMm, zMm] = plane.positionMm;
    const rotation = compose(aboutAxis(2, draw(rotationRad)), rotationOf(plane));
    return {
      ...plane,
      positionMm: [xMm + draw(offsetMm), yMm + draw(offsetMm), zMm],
      orientationRad: anglesOf(rotation, plane.orientationMode === 'xyz' ? plane.orientationRad : undefined),
      orientationMode: 'xyz',
    };
  });
  return { ...geometry, planes };
}
