import { expect, test } from 'vitest';
import { Random } from './random.js';
import { mean, rms } from './telescope/simulation.fixture.js';

function sample(draw: (random: Random) => number, length = 100_000) {
  const random = new Random(1);
  return Array.from({ length }, () => draw(random));
}

test('seeds and streams each give their own sequence', () => {
  const generators = [new Random(0), new Random(1), new Random(0, 1), new Random(2 ** 32), new Random(0)];
  expect(new Set(generators.map((random) => random.uniform())).size).toBe(4);
});

test.each<[string, (random: Random) => number, number, number]>([
  ['uniform', (random) => random.uniform(), 0.5, Math.sqrt(1 / 12)],
  ['gaussian', (random) => random.gaussian(), 0, 1],
  ['exponential', (random) => random.exponential(), 1, 1],
  ['poisson of 0.25', (random) => random.poisson(0.25), 0.25, 0.5],
  ['poisson of 100', (random) => random.poisson(100), 100, 10],
])('%s has its mean and width', (_, draw, expectedMean, sigma) => {
  const pulls = sample(draw).map((value) => (value - expectedMean) / sigma);
  expect(Math.abs(mean(pulls))).toBeLessThan(0.015);
  expect(Math.abs(rms(pulls) - 1)).toBeLessThan(0.015);
});

test("Landau's median lies 1.579 above its peak", () => {
  expect(mean(sample((random) => Number(random.landau() < 1.579)))).toBeCloseTo(0.5, 2);
});
