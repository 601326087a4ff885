import { expect, test } from 'vitest';
import { measureResolutionMm } from './measure-resolution.js';
import { PixelSensor } from './pixel-sensor.js';
import { Random } from '../random.js';
import { DEFAULT_SENSOR_RESPONSE, type SensorResponse } from './sensor-response.js';
import { testGeometry } from './simulation.fixture.js';
import { Crossing } from './transport.js';

const [plane] = testGeometry().planes;

function respond(response: Partial<SensorResponse>, crossing: Partial<Crossing>) {
  const sensor = new PixelSensor(plane, {
    ...DEFAULT_SENSOR_RESPONSE,
    readout: 'analogue',
    landauWidth: 0,
    ...response,
  });
  const length = sensor.respond(Object.assign(new Crossing(), crossing), new Random(1));
  return Array.from({ length }, (_, hit) => [sensor.columns[hit], sensor.rows[hit], Math.round(sensor.charges[hit])]);
}

test('one sigma from a border, 15.9 % of the charge goes to the neighbour', () => {
  const crossing = { localXMm: 0.005, localYMm: 0.025 };
  expect(respond({ thresholdElectrons: 100 }, crossing)).toEqual([
    [199, 100, 159],
    [200, 100, 841],
  ]);
  expect(respond({ thresholdElectrons: 2000, readout: 'binary' }, crossing)).toEqual([[200, 100, 1]]);
});

test('an inclined path leaves charge in proportion to its length in each pixel', () => {
  const hits = respond({ thicknessMm: 0.15, diffusionMm: 0 }, { localXMm: 0.025, localYMm: 0.025, localSlopeY: 1 });
  expect(hits).toEqual([99, 100, 101].map((row) => [200, row, expect.closeTo((1000 * Math.SQRT2) / 3, -2)]));
});

test('the matrix ends at its edge', () => {
  expect(respond({}, { localXMm: -9.999, localYMm: 4.999 }).map((hit) => hit.slice(0, 2))).toEqual([[0, 199]]);
  expect(respond({}, { localXMm: -10.001 })).toEqual([]);
});

test('resolution is pitch / sqrt(12) without sharing, and half that when half the particles share', () => {
  const binaryMm = 0.05 / Math.sqrt(12);
  expect(measureResolutionMm(plane, { diffusionMm: 0 })[0] / binaryMm).toBeCloseTo(1, 1);
  const tilted = testGeometry([{ orientationRad: [0, Math.PI / 4, 0] }, {}, {}]).planes[0];
  const [xMm, yMm] = measureResolutionMm(tilted, { diffusionMm: 0, thicknessMm: 0.025, thresholdElectrons: 1 });
  expect([xMm / binaryMm, yMm / binaryMm]).toEqual([expect.closeTo(0.5, 1), expect.closeTo(1, 1)]);
});
