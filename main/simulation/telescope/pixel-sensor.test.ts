import { expect, test } from 'vitest';
import { measureResolutionMm } from './measure-resolution.js';
import { PixelSensor } from './pixel-sensor.js';
import { Random } from '../random.js';
import { DEFAULT_SENSOR_RESPONSE, type SensorResponse } from './sensor-response.js';
import { mean, rms, testGeometry } from './simulation.fixture.js';
import { Crossing } from './transport.js';

const [plane] = testGeometry().planes;

function respond(response: Partial<SensorResponse>, crossing: Partial<Crossing>) {
  const sensor = new PixelSensor(plane, {
    ...DEFAULT_SENSOR_RESPONSE,
    landauWidth: 0,
    ...response,
  });
  const length = sensor.respond(Object.assign(new Crossing(), crossing), new Random(1));
  return Array.from({ length }, (_, hit) => [sensor.columns[hit], sensor.rows[hit], Math.round(sensor.electrons[hit])]);
}

test('one sigma from a border, 15.9 % of the charge goes to the neighbour', () => {
  const crossing = { localXMm: 0.005, localYMm: 0.025 };
  expect(respond({ thresholdElectrons: 100 }, crossing)).toEqual([
    [199, 100, 159],
    [200, 100, 841],
  ]);
  expect(respond({ thresholdElectrons: 2000 }, crossing)).toEqual([[200, 100, 2000]]);
});

test('an inclined path leaves charge in proportion to its length in each pixel', () => {
  const hits = respond({ thicknessMm: 0.15, diffusionMm: 0 }, { localXMm: 0.025, localYMm: 0.025, localSlopeY: 1 });
  expect(hits).toEqual([99, 100, 101].map((row) => [200, row, expect.closeTo((1000 * Math.SQRT2) / 3, -2)]));
});

/** The first pixel's charge and the whole, of many particles along one path. */
function expose(response: Partial<SensorResponse>, crossing: Partial<Crossing>) {
  const sensor = new PixelSensor(plane, { ...DEFAULT_SENSOR_RESPONSE, thresholdElectrons: 1, ...response });
  const [random, path] = [new Random(1), Object.assign(new Crossing(), crossing)];
  return Array.from({ length: 20_000 }, () => {
    const fired = sensor.respond(path, random);
    return { first: sensor.electrons[0], whole: sensor.electrons.subarray(0, fired).reduce((sum, part) => sum + part) };
  });
}

test.each([false, true])(
  'the charge of an inclined path is a Landau, with fluctuations along it: %s',
  (fluctuatesAlongPath) => {
    const response = { thicknessMm: 0.15, diffusionMm: 0, fluctuatesAlongPath };
    const charges = expose(response, { localXMm: 0.025, localYMm: 0.025, localSlopeY: 1 });
    // Landau's distribution function at its peak, and at λ = -2, 2 and 10.
    for (const [fromPeak, share] of [
      [0, 0.2467],
      [-1.777, 0.0141],
      [2.223, 0.5748],
      [10.223, 0.8826],
    ]) {
      const below = mean(charges.map(({ whole }) => Number(whole < 1000 * Math.SQRT2 * (1 + 0.08 * fromPeak))));
      expect(Math.abs(below - share)).toBeLessThan(0.012);
    }
    const shares = charges.map(({ first, whole }) => first / whole);
    expect(rms(shares.map((share) => share - shares[0])) > 0.05).toBe(fluctuatesAlongPath);
  },
);

test("noise spreads a pixel's charge", () => {
  const charges = expose({ landauWidth: 0, noiseElectrons: 30 }, { localXMm: 0.025, localYMm: 0.025 });
  expect(rms(charges.map(({ whole }) => whole - 1000))).toBeCloseTo(30, 0);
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
