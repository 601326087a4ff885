import { expect, test } from 'vitest';
import { binCentre, type Axis } from './histogram.js';
import { fitGaussianCore } from './gaussian-core.js';

const axis: Axis = { title: 'residual', bins: 512, min: -128, max: 128 };
const gaussian = (x: number, mean: number, sigma: number) => Math.exp(-0.5 * ((x - mean) / sigma) ** 2);
const shape = (content: (x: number, bin: number) => number) =>
  Array.from({ length: axis.bins }, (_, bin) => content(binCentre(axis, bin), bin));

test('recovers a Gaussian, also over a background with more entries than the peak', () => {
  for (const background of [0, 30]) {
    expect(
      fitGaussianCore(
        axis,
        shape((x) => 100 * gaussian(x, 30, 8) + background),
      ),
    ).toMatchObject({
      mean: expect.closeTo(30, 2),
      sigma: expect.closeTo(8, 1),
      amplitude: expect.closeTo(100, 0),
      rangeMin: expect.closeTo(14, 1),
      rangeMax: expect.closeTo(46, 1),
    });
  }
});

test('a peak that the axis cuts off keeps its mean and width', () => {
  const fit = fitGaussianCore(
    axis,
    shape((x) => 100 * gaussian(x, 120, 10)),
  );
  expect(fit).toMatchObject({ mean: expect.closeTo(120, 1), sigma: expect.closeTo(10, 1), rangeMax: 128 });
});

test('tails that nearly double the rms hardly widen the core', () => {
  const fit = fitGaussianCore(
    axis,
    shape((x) => 900 * gaussian(x, 0, 5) + 20 * gaussian(x, 0, 25)),
  );
  expect(Math.abs(fit!.sigma / 5 - 1)).toBeLessThan(0.04);
});

test('a comb is fitted by its envelope', () => {
  const fit = fitGaussianCore(
    axis,
    shape((x, bin) => (bin % 16 === 0 ? 1000 * gaussian(x, 3, 10) : 0)),
  );
  expect(Math.abs(fit!.mean - 3)).toBeLessThan(0.2);
  expect(Math.abs(fit!.sigma / 10 - 1)).toBeLessThan(0.03);
});

test('with about one entry per bin the width is unbiased and the error of the mean is true', () => {
  let state = 1;
  const uniform = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const fits = Array.from({ length: 400 }, () => {
    const bins = new Uint32Array(axis.bins);
    for (let entry = 0; entry < 200; entry++) {
      const x = 20 * Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
      bins[Math.floor(2 * (x + 128))]++;
    }
    return fitGaussianCore(axis, bins)!;
  });
  const average = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;
  expect(Math.abs(average(fits.map((fit) => fit.sigma)) / 20 - 1)).toBeLessThan(0.02);
  expect(Math.abs(Math.sqrt(average(fits.map((fit) => (fit.mean / fit.meanError) ** 2))) - 1)).toBeLessThan(0.15);
});

test.each([
  ['an empty histogram', shape(() => 0)],
  ['a handful of entries', shape((x) => (Math.abs(x) < 2 ? 1 : 0))],
  ['a flat histogram', shape((_, bin) => 50 + (bin % 3))],
  ['a single filled bin', shape((_, bin) => (bin === 100 ? 1000 : 0))],
])('%s has no fit', (_, bins) => {
  expect(fitGaussianCore(axis, bins)).toBeNull();
});
