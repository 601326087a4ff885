import { expect, test } from 'vitest';
import { Random } from '../../../simulation/random.js';
import { fitSCurve } from './s-curve-fit.js';
import { spreadOf } from './s-curves.js';

const PULSES = 50;
const STEPS_V = Array.from({ length: 30 }, (_, step) => 0.06 + 0.008 * step);

function comparator(thresholdV, noiseV, random) {
  const fired = (injectionV) =>
    Array.from({ length: PULSES }).filter(() => injectionV + noiseV * random.gaussian() > thresholdV).length;
  return STEPS_V.map(fired);
}

test.each([0.005, 0.02])(
  'a comparator with %f V of noise is fitted with true errors, also with a stray hit',
  (noiseV) => {
    const random = new Random(2);
    const fits = Array.from({ length: 500 }, (_, pixel) => {
      const thresholdV = 0.175 + 0.015 * random.gaussian();
      const hits = comparator(thresholdV, noiseV, random);
      if (pixel % 5 === 0) hits[0]++;
      const fit = fitSCurve(STEPS_V, hits, PULSES);
      return fit && { pull: (fit.thresholdV - thresholdV) / fit.thresholdErrorV, noiseV: fit.noiseV };
    }).filter(Boolean);
    expect(fits.length).toBeGreaterThan(490);
    expect(spreadOf(fits.map(({ pull }) => pull))).toEqual({
      meanV: expect.closeTo(0, 0.7),
      rmsV: expect.closeTo(1, 0.5),
    });
    expect(spreadOf(fits.map((fit) => fit.noiseV)).meanV / noiseV).toBeCloseTo(1, 0.9);
  },
);

test('dead, stuck and noisy pixels, and thresholds out of range, have no fit', () => {
  const random = new Random(3);
  const noisy = comparator(0.175, 0.02, random).map((hits) => hits + 10);
  const unfit = [
    STEPS_V.map(() => 0),
    STEPS_V.map(() => PULSES),
    STEPS_V.map(() => 5000),
    noisy,
    comparator(0.3, 0.02, random),
  ];
  expect(unfit.map((hits) => fitSCurve(STEPS_V, hits, PULSES))).toEqual([null, null, null, null, null]);
});
