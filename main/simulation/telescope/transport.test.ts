import { expect, test } from 'vitest';
import type { Geometry } from '../../../common/geometry/geometry.js';
import { Random } from '../random.js';
import { rms, testGeometry } from './simulation.fixture.js';
import { DEFAULT_SCATTERING, Transport, type Scattering } from './transport.js';

const VACUUM = { ...DEFAULT_SCATTERING, air: false };
/** Highland's width for 1 % of a radiation length at 5 GeV. */
const ONE_PERCENT_RAD = 224.4e-6;

function spreadMm(geometry: Geometry, plane: number, scattering: Scattering = VACUUM) {
  const transport = new Transport(geometry, 5, 0, scattering);
  const random = new Random(1);
  return rms(
    Array.from({ length: 50_000 }, () => {
      transport.propagate({ xMm: 0, yMm: 0, slopeX: 0, slopeY: 0 }, random);
      return transport.crossings[plane].globalYMm;
    }),
  );
}

const expectNear = (value: number, expected: number) => expect(Math.abs(value / expected - 1)).toBeLessThan(0.02);

test('a straight line meets tilted, turned and mirrored planes where geometry says', () => {
  const geometry = testGeometry([
    { orientationRad: [0, Math.PI, 0] },
    { orientationRad: [0, Math.PI / 4, 0] },
    { orientationRad: [0, 0, Math.PI / 2], positionMm: [1, 0, 200] },
  ]);
  const transport = new Transport(geometry, 5, 0, VACUUM);
  transport.propagate({ xMm: 2, yMm: 1, slopeX: 0, slopeY: 0.01 }, new Random(1));
  const expected = [
    [-2, 1, 0],
    [2 * Math.SQRT2, 1.98, 98],
    [3, -1, 200],
  ];
  expect(transport.crossings.map((at) => [at.localXMm, at.localYMm, at.globalZMm])).toEqual(
    expected.map((values) => values.map((value) => expect.closeTo(value, 9))),
  );
  expect(transport.crossings[1].localSlopeX).toBeCloseTo(-1, 9);
});

test('planes scatter in beam order, with the whole budget in the logarithm', () => {
  const planes = [200, 0, 100].map((zMm) => ({ positionMm: [0, 0, zMm] as [number, number, number] }));
  const geometry = testGeometry([
    { ...planes[0], materialBudget: 0.0099 },
    { ...planes[1], materialBudget: 0.0001 },
    planes[2],
  ]);
  expectNear(spreadMm(geometry, 0), (200 * ONE_PERCENT_RAD) / 10);
});

test('a plane tilted by 60 degrees has twice the material', () => {
  const geometry = testGeometry([{}, { materialBudget: 0.005, orientationRad: [0, Math.PI / 3, 0] }, {}]);
  expectNear(spreadMm(geometry, 2), 100 * ONE_PERCENT_RAD);
});

test('a scatterer acts also ahead of the first plane, and tails widen it', () => {
  const geometry = testGeometry(undefined, [{ name: 'window', zMm: -50, materialBudget: 0.01 }]);
  expectNear(spreadMm(geometry, 0), 50 * ONE_PERCENT_RAD);
  expectNear(spreadMm(geometry, 0, { air: false, tailFraction: 0.375, tailScale: 3 }), 2 * 50 * ONE_PERCENT_RAD);
});

test('air displaces by its length times its angle over the root of three', () => {
  const geometry = testGeometry([{}, {}, { positionMm: [0, 0, 3039] }]);
  expectNear(spreadMm(geometry, 2, DEFAULT_SCATTERING), (3039 * ONE_PERCENT_RAD) / Math.sqrt(3));
});
