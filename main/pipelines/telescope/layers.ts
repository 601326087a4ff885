import { InputError } from '../../../common/text/errors.js';
import {
  beamOrder,
  type Geometry,
  type Pair,
  type Plane,
  resolutionMm,
  type Vector3,
} from '../../../common/geometry/geometry.js';
import { rotationOf } from '../../../common/geometry/rotation.js';
import type { TelescopeSettings } from '../../../common/telescope/telescope.js';

const MIN_COS_TILT = 0.05;

/** A plane as the reconstruction sees it. Layers are numbered along the beam. */
export interface Layer {
  plane: Plane;
  /** Index in the geometry. */
  planeIndex: number;
  /** Local to global, row by row. */
  rotation: Float64Array;
  positionMm: Vector3;
  /** Includes the allowance for misalignment. */
  sigmaMm: Pair;
  /** Row by row: how a track along z moves in local x and y when it moves in global x and y. */
  jacobian: [number, number, number, number];
  cosTilt: number;
}

export function layersOf(geometry: Geometry, settings: TelescopeSettings): Layer[] {
  const allowanceMm = (settings.misalignmentUm ?? 0) / 1000;
  return beamOrder(geometry).map((planeIndex) => {
    const plane = geometry.planes[planeIndex];
    const r = rotationOf(plane);
    const determinant = r[0] * r[4] - r[1] * r[3];
    if (Math.abs(determinant) < MIN_COS_TILT) {
      throw new InputError(
        `plane "${plane.name}"`,
        'it stands edge-on to the beam',
        'Check its orientation: a bare number is in radians, and the tilt must stay below 87 degrees',
      );
    }
    const [sigmaX, sigmaY] = resolutionMm(plane);
    return {
      plane,
      planeIndex,
      rotation: Float64Array.from(r),
      positionMm: plane.positionMm,
      sigmaMm: [Math.hypot(sigmaX, allowanceMm), Math.hypot(sigmaY, allowanceMm)],
      jacobian: [r[4] / determinant, -r[1] / determinant, -r[3] / determinant, r[0] / determinant],
      cosTilt: Math.abs(determinant),
    };
  });
}

/** Sets of layers are bit masks. */
export function layerList(layerSet: number): number[] {
  const layers: number[] = [];
  for (let layer = 0; layerSet >> layer !== 0; layer++) if (layerSet & (1 << layer)) layers.push(layer);
  return layers;
}

export function countLayers(layerSet: number): number {
  let count = 0;
  for (let rest = layerSet; rest !== 0; rest &= rest - 1) count++;
  return count;
}

export const firstLayer = (layerSet: number): number => 31 - Math.clz32(layerSet & -layerSet);
export const lastLayer = (layerSet: number): number => 31 - Math.clz32(layerSet);
