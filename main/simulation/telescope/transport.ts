import { beamOrder, type Geometry, type Vector3 } from '../../../common/geometry/geometry.js';
import { rotationOf, type Rotation } from '../../../common/geometry/rotation.js';
import { AIR_RADIATION_LENGTH_MM, highlandRad } from '../../../common/geometry/scattering.js';
import type { Ray } from './beam.js';
import type { Random } from '../random.js';

export interface Scattering {
  /** Whether there is air between the first and the last plane. */
  air: boolean;
  /** Share of the deflections that are `tailScale` times wider than Highland's. */
  tailFraction: number;
  tailScale: number;
}

export const DEFAULT_SCATTERING: Scattering = { air: true, tailFraction: 0, tailScale: 3 };

/** Where and how a particle meets a plane, which may be outside its matrix. */
export class Crossing {
  localXMm = 0;
  localYMm = 0;
  /** Local dx/dz and dy/dz on arrival. */
  localSlopeX = 0;
  localSlopeY = 0;
  globalXMm = 0;
  globalYMm = 0;
  globalZMm = 0;
}

/** A plane or a scatterer, taken as thin and without edges. */
interface Layer {
  rotation: Float64Array;
  positionMm: Float64Array;
  materialBudget: number;
  crossing: Crossing;
  airBefore: boolean;
}

const UNROTATED: Rotation = [1, 0, 0, 0, 1, 0, 0, 0, 1];

/** Carries particles through a set-up with multiple scattering. It knows nothing of how sensors respond. */
export class Transport {
  /** Of the latest particle, in the geometry's plane order; overwritten by the next. */
  readonly crossings: readonly Crossing[];
  private readonly layers: Layer[];
  private readonly firstPlaneZMm: number;
  /** A layer's Highland width is this times the root of its budget. */
  private readonly unitBudgetRad: number;

  constructor(
    geometry: Geometry,
    momentumGeV: number,
    massGeV: number,
    private readonly scattering: Scattering = DEFAULT_SCATTERING,
  ) {
    const { planes, scatterers } = geometry;
    const order = beamOrder(geometry);
    const [firstZMm, lastZMm] = [order[0], order[order.length - 1]].map((index) => planes[index].positionMm[2]);
    const layer = (rotation: Rotation, positionMm: Vector3, materialBudget: number): Layer => {
      const airBefore = scattering.air && positionMm[2] > firstZMm && positionMm[2] <= lastZMm;
      return {
        rotation: Float64Array.from(rotation),
        positionMm: Float64Array.from(positionMm),
        materialBudget,
        crossing: new Crossing(),
        airBefore,
      };
    };
    const sensors = planes.map((plane) => layer(rotationOf(plane), plane.positionMm, plane.materialBudget));
    const passive = scatterers.map(({ zMm, materialBudget }) => layer(UNROTATED, [0, 0, zMm], materialBudget));
    this.crossings = sensors.map(({ crossing }) => crossing);
    this.layers = [...sensors, ...passive].sort((a, b) => a.positionMm[2] - b.positionMm[2]);
    this.firstPlaneZMm = firstZMm;

    const totalBudget = this.layers.reduce(
      (sum, { materialBudget, rotation }) => sum + materialBudget / Math.abs(rotation[8]),
      scattering.air ? (lastZMm - firstZMm) / AIR_RADIATION_LENGTH_MM : 0,
    );
    this.unitBudgetRad = totalBudget > 0 ? highlandRad(1, momentumGeV, massGeV, totalBudget) : 0;
  }

  /** Fills `crossings` for a particle that enters along `ray`. */
  propagate(ray: Ray, random: Random): void {
    let { xMm, yMm, slopeX, slopeY } = ray;
    let zMm = this.firstPlaneZMm;
    for (const { rotation: r, positionMm, materialBudget, crossing, airBefore } of this.layers) {
      const heightMm = r[2] * (positionMm[0] - xMm) + r[5] * (positionMm[1] - yMm) + r[8] * (positionMm[2] - zMm);
      let alongNormal = r[2] * slopeX + r[5] * slopeY + r[8];
      let stepMm = heightMm / alongNormal;
      xMm += slopeX * stepMm;
      yMm += slopeY * stepMm;
      zMm += stepMm;

      if (airBefore && stepMm > 0) {
        // A thick scatterer also displaces: by half the step times the angle, and an independent part.
        const widthRad = this.drawWidthRad(stepMm / AIR_RADIATION_LENGTH_MM, random);
        const kinkX = widthRad * random.gaussian();
        const kinkY = widthRad * random.gaussian();
        const shiftXMm = stepMm * (kinkX / 2 + (widthRad * random.gaussian()) / Math.sqrt(12));
        const shiftYMm = stepMm * (kinkY / 2 + (widthRad * random.gaussian()) / Math.sqrt(12));
        slopeX += kinkX;
        slopeY += kinkY;
        // The displacement has left a tilted plane; return to it.
        alongNormal = r[2] * slopeX + r[5] * slopeY + r[8];
        stepMm = -(r[2] * shiftXMm + r[5] * shiftYMm) / alongNormal;
        xMm += shiftXMm + slopeX * stepMm;
        yMm += shiftYMm + slopeY * stepMm;
        zMm += stepMm;
      }

      const dxMm = xMm - positionMm[0];
      const dyMm = yMm - positionMm[1];
      const dzMm = zMm - positionMm[2];
      crossing.localXMm = r[0] * dxMm + r[3] * dyMm + r[6] * dzMm;
      crossing.localYMm = r[1] * dxMm + r[4] * dyMm + r[7] * dzMm;
      crossing.localSlopeX = (r[0] * slopeX + r[3] * slopeY + r[6]) / alongNormal;
      crossing.localSlopeY = (r[1] * slopeX + r[4] * slopeY + r[7]) / alongNormal;
      crossing.globalXMm = xMm;
      crossing.globalYMm = yMm;
      crossing.globalZMm = zMm;

      // Deflections add to the slopes, which holds for a beam close to the z axis.
      const pathPerThickness = Math.sqrt(1 + slopeX * slopeX + slopeY * slopeY) / Math.abs(alongNormal);
      const widthRad = this.drawWidthRad(materialBudget * pathPerThickness, random);
      slopeX += widthRad * random.gaussian();
      slopeY += widthRad * random.gaussian();
    }
  }

  private drawWidthRad(materialBudget: number, random: Random): number {
    const { tailFraction, tailScale } = this.scattering;
    const scale = tailFraction > 0 && random.uniform() < tailFraction ? tailScale : 1;
    return scale * this.unitBudgetRad * Math.sqrt(materialBudget);
  }
}
