import { type Geometry, isAtSameZ } from '../../../common/geometry/geometry.js';
import { AIR_RADIATION_LENGTH_MM, highlandRad } from '../../../common/geometry/scattering.js';
import type { TelescopeSettings } from '../../../common/telescope/telescope.js';
import type { Layer } from './layers.js';

/** A place where a track's direction changes at random. */
export interface Kink {
  zMm: number;
  varianceRad2: number;
}

/** Of planes that stand side by side a track crosses only one, so they count as the thickest of them. */
function planeMaterial(layers: Layer[]): { zMm: number; materialBudget: number }[] {
  return layers.flatMap((layer) => {
    const beside = layers.filter(({ plane }) => isAtSameZ(plane, layer.plane));
    const materialBudget = Math.max(...beside.map(({ plane, cosTilt }) => plane.materialBudget / cosTilt));
    return beside[0] === layer ? { zMm: layer.positionMm[2], materialBudget } : [];
  });
}

/** The planes, the passive material and the air between the first plane and the last. */
export function kinksOf(layers: Layer[], geometry: Geometry, settings: TelescopeSettings): Kink[] {
  const zsMm = layers.map((layer) => layer.positionMm[2]);
  const material = [
    ...planeMaterial(layers),
    ...geometry.scatterers,
    // Two thin scatterers at these places have the same first two moments as a uniform one.
    ...zsMm.slice(1).flatMap((endMm, gap) => {
      const lengthMm = endMm - zsMm[gap];
      return [-1, 1].map((side) => ({
        zMm: endMm - lengthMm / 2 + (side * lengthMm) / Math.sqrt(12),
        materialBudget: lengthMm / 2 / AIR_RADIATION_LENGTH_MM,
      }));
    }),
  ];
  const totalBudget = material.reduce((sum, { materialBudget }) => sum + materialBudget, 0);
  return material.map(({ zMm, materialBudget }) => ({
    zMm,
    varianceRad2: highlandRad(materialBudget, settings.momentumGeV, settings.massGeV, totalBudget) ** 2,
  }));
}

/** Covariance of the sideways displacements that the kinks cause at two places, in one projection. */
export function displacementCovariance(kinks: Kink[], aMm: number, bMm: number, startMm: number): number {
  let sumMm2 = 0;
  for (const { zMm, varianceRad2 } of kinks) {
    if (zMm >= startMm && zMm < aMm && zMm < bMm) sumMm2 += varianceRad2 * (aMm - zMm) * (bMm - zMm);
  }
  return sumMm2;
}
