import { geometrySchema, type Geometry, type Plane } from '../../../common/geometry/geometry.js';

/** Planes of 400 x 200 pixels of 50 um, 100 mm apart and without material, unless told otherwise. */
export function testGeometry(planes: Partial<Plane>[] = [{}, {}, {}], scatterers: Geometry['scatterers'] = []) {
  const common = { columns: 400, rows: 200, pitchMm: [0.05, 0.05] };
  return geometrySchema.parse({
    planes: planes.map((plane, index) => ({ ...common, name: `p${index}`, positionMm: [0, 0, 100 * index], ...plane })),
    scatterers,
  });
}

export const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** About zero. */
export const rms = (values: number[]) => Math.sqrt(mean(values.map((value) => value ** 2)));
