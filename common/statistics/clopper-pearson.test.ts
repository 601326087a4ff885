import { expect, test } from 'vitest';
import { clopperPearson } from './clopper-pearson.js';

test.each([
  [0, 10, 0, 0.3085],
  [1, 10, 0.0025, 0.445],
  [5, 10, 0.1871, 0.8129],
  [8, 10, 0.4439, 0.9748],
  [10, 10, 0.6915, 1],
  [1, 1, 0.025, 1],
  [95, 100, 0.8872, 0.9836],
])('%i of %i has the tabulated 95 percent limits', (k, n, lower, upper) => {
  expect(clopperPearson(k, n, 0.95)).toEqual([expect.closeTo(lower, 4), expect.closeTo(upper, 4)]);
});

test('few successes in very many trials have the Poisson limits', () => {
  const limits = clopperPearson(3, 1e10, 0.9)?.map((limit) => limit * 1e10);
  expect(limits).toEqual([expect.closeTo(0.8177, 3), expect.closeTo(7.7537, 3)]);
});

test('the default is one sigma, which very many trials make Gaussian', () => {
  const sigma = Math.sqrt((0.95 * 0.05) / 1e10);
  const pulls = clopperPearson(9.5e9, 1e10)?.map((limit) => (limit - 0.95) / sigma);
  expect(pulls).toEqual([expect.closeTo(-1, 3), expect.closeTo(1, 3)]);
});

test('no trials give no interval, and impossible counts are refused', () => {
  expect(clopperPearson(0, 0)).toBeNull();
  expect(() => clopperPearson(3, 2)).toThrow('3 successes in 2 trials');
});
