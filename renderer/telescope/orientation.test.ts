import { expect, it } from 'vitest';
import { correlationSignificance, orientationHint } from './orientation.js';

const SIDE = 16;
const UPRIGHT = { orientationRad: [0, 0, 0], orientationMode: 'xyz' };

/** Every pixel of the reference fires five times, over chance pairs that are twice as many. */
function significancesOf(localOf) {
  return [
    [0, 0],
    [0, 1],
    [1, 0],
    [1, 1],
  ].map(([axis, referenceAxis]) => {
    const bins = new Float64Array(SIDE * SIDE).fill(10);
    for (let pixel = 0; pixel < SIDE * SIDE; pixel++) {
      const global = [pixel % SIDE, Math.floor(pixel / SIDE)];
      bins[localOf(...global)[axis] * SIDE + global[referenceAxis]] += 5;
    }
    return correlationSignificance(bins, SIDE);
  });
}

it.each([
  ['turned by a quarter', (x, y) => [y, SIDE - 1 - x], [0, 0, 90]],
  ['upside down', (x, y) => [SIDE - 1 - x, SIDE - 1 - y], [0, 0, 180]],
  ['mirrored in x', (x, y) => [SIDE - 1 - x, y], [0, 180, 0]],
  ['with its axes exchanged', (x, y) => [y, x], [180, 0, 90]],
])('names the orientation of a plane %s, and is content once it is stated', (_, localOf, orientationDeg) => {
  const seen = significancesOf(localOf);
  expect(orientationHint(UPRIGHT, UPRIGHT, seen)).toEqual({ verdict: 'different', orientationDeg });
  const stated = { ...UPRIGHT, orientationRad: orientationDeg.map((angle) => (angle * Math.PI) / 180) };
  expect(orientationHint(stated, UPRIGHT, seen)).toEqual({ verdict: 'as stated' });
});

it('takes a tilt for no fault, and guesses nothing without a correlation', () => {
  const tilted = { ...UPRIGHT, orientationRad: [0, 1.3, 0] };
  expect(
    orientationHint(
      tilted,
      UPRIGHT,
      significancesOf((x, y) => [x, y]),
    ).verdict,
  ).toBe('as stated');
  expect(
    orientationHint(
      UPRIGHT,
      UPRIGHT,
      significancesOf(() => [3, 3]),
    ).verdict,
  ).toBe('unknown');
  expect(correlationSignificance(new Float64Array(4), 2)).toBe(0);
});
