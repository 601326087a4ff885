import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DelayHistogram, MAX_DELAY_US } from './delay-histogram.js';

test('a percentile is never too low and at most 1 % too high, and the maximum is exact', () => {
  const delayUs = fc.oneof(fc.nat(2000), fc.nat(MAX_DELAY_US));
  const entries = fc.array(fc.tuple(delayUs, fc.integer({ min: 1, max: 500 })), { minLength: 1 });
  const isRight = (added: [number, number][]): void => {
    const histogram = new DelayHistogram();
    for (const [us, count] of added) histogram.add(us, count);
    const sorted = added.flatMap(([us, count]) => new Array<number>(count).fill(us)).sort((a, b) => a - b);
    const summaryMs = new DelayHistogram(histogram.memory).summaryMs();
    for (const [at, perMille] of [500, 990, 999].entries()) {
      const trueMs = sorted[Math.ceil((perMille * sorted.length) / 1000) - 1] / 1000;
      expect(summaryMs[at]).toBeGreaterThanOrEqual(trueMs);
      expect(summaryMs[at]).toBeLessThanOrEqual(1.01 * trueMs);
    }
    expect(summaryMs[3]).toBe(sorted.at(-1) / 1000);
  };
  fc.assert(fc.property(entries, isRight), { seed: 1 });
});

test('what was not measured is absent', () => {
  const histogram = new DelayHistogram();
  histogram.add(5, 1);
  histogram.clear();
  expect(histogram.summaryMs()).toEqual([null, null, null, null]);
});
