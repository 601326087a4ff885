import type { Pair, Plane } from '../../../common/geometry/geometry.js';
import { rotationOf } from '../../../common/geometry/rotation.js';
import { PixelSensor } from './pixel-sensor.js';
import { Random } from '../random.js';
import { DEFAULT_SENSOR_RESPONSE, type SensorResponse } from './sensor-response.js';
import { Crossing } from './transport.js';

const PARTICLES = 20_000;

/** RMS of the charge-weighted centre about the true position, in local x and y, for a beam along z. */
export function measureResolutionMm(plane: Plane, response: Partial<SensorResponse> = {}): Pair {
  const sensor = new PixelSensor(plane, { ...DEFAULT_SENSOR_RESPONSE, ...response, efficiency: 1 });
  const isBinary = (response.readout ?? DEFAULT_SENSOR_RESPONSE.readout) === 'binary';
  const random = new Random(1);
  const rotation = rotationOf(plane);
  const [pitchXMm, pitchYMm] = plane.pitchMm;
  const crossing = new Crossing();
  crossing.localSlopeX = rotation[6] / rotation[8];
  crossing.localSlopeY = rotation[7] / rotation[8];

  let [squaresX, squaresY] = [0, 0];
  for (let particle = 0; particle < PARTICLES; particle++) {
    crossing.localXMm = (random.uniform() - 0.5) * pitchXMm;
    crossing.localYMm = (random.uniform() - 0.5) * pitchYMm;
    const fired = sensor.respond(crossing, random);
    let [charge, columnSum, rowSum] = [0, 0, 0];
    for (let hit = 0; hit < fired; hit++) {
      const weight = isBinary ? 1 : sensor.electrons[hit];
      charge += weight;
      columnSum += weight * sensor.columns[hit];
      rowSum += weight * sensor.rows[hit];
    }
    squaresX += ((columnSum / charge - (plane.columns - 1) / 2) * pitchXMm - crossing.localXMm) ** 2;
    squaresY += ((rowSum / charge - (plane.rows - 1) / 2) * pitchYMm - crossing.localYMm) ** 2;
  }
  return [Math.sqrt(squaresX / PARTICLES), Math.sqrt(squaresY / PARTICLES)];
}
