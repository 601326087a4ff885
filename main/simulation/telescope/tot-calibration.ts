import type { Plane } from '../../../common/geometry/geometry.js';
import type { Random } from '../random.js';
import type { SensorResponse } from './sensor-response.js';

/** By row * columns + column. A pixel's electrons are its offset plus its gain times the ToT, to half a count. */
export interface TotCalibration {
  gainsElectrons: Float64Array;
  offsetsElectrons: Float64Array;
}

/** Undefined for a plane that does not read out a ToT. */
export function drawTotCalibration(plane: Plane, response: SensorResponse, random: Random): TotCalibration | undefined {
  if (response.readout !== 'tot') return undefined;
  const draw = (mean: number, sigma: number): Float64Array =>
    Float64Array.from({ length: plane.columns * plane.rows }, () => mean + sigma * random.gaussian());
  return {
    gainsElectrons: draw(response.totGainElectrons, response.totGainSpreadElectrons),
    offsetsElectrons: draw(response.totOffsetElectrons, response.totOffsetSpreadElectrons),
  };
}

/** A pixel that fires counts at least once. */
export function totOf({ gainsElectrons, offsetsElectrons }: TotCalibration, pixel: number, electrons: number): number {
  return Math.max(1, Math.round((electrons - offsetsElectrons[pixel]) / gainsElectrons[pixel]));
}
