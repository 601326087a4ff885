import { expect, test } from 'vitest';
import { compose, rotationOf, transpose } from '../../../common/geometry/rotation.js';
import { misalign } from './misalign.js';
import { testGeometry } from './simulation.fixture.js';

test('all planes but the reference shift across the beam and turn about it, by half to all of the size', () => {
  const nominal = testGeometry([
    { orientationRad: [0.3, 0.5, 1], orientationMode: 'zxz' },
    { isReference: true },
    { orientationRad: [0, Math.PI, 0] },
  ]);
  const { planes } = misalign(nominal, { seed: 4, offsetMm: 1, rotationRad: 0.02 });
  expect(planes[1]).toEqual(nominal.planes[1]);
  for (const index of [0, 2]) {
    const [xMm, yMm, zMm] = planes[index].positionMm;
    const turn = compose(rotationOf(planes[index]), transpose(rotationOf(nominal.planes[index])));
    expect([zMm, turn[8]]).toEqual([100 * index, expect.closeTo(1, 12)]);
    for (const share of [xMm, yMm, Math.atan2(turn[3], turn[0]) / 0.02]) {
      expect(Math.abs(Math.abs(share) - 0.75)).toBeLessThanOrEqual(0.25);
    }
  }
});
