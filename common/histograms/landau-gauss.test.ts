import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sum } from '../statistics/sum.js';
import { type Axis, binCentre } from './histogram.js';
import { fitLandauGauss, landauGaussCurve } from './landau-gauss.js';
import { type Draw, filled, randomDraws } from './sampling.fixture.js';

const FINE: Axis = { title: 'Charge', bins: 128, min: 0, max: 350 };
const COARSE: Axis = { ...FINE, bins: 24 };
const CODES: Axis = { title: 'ToT', bins: 16, min: -0.5, max: 15.5 };

const charge = ({ landau, gaussian }: Draw, width = 8, sigma = 10): number =>
  100 + width * landau() + sigma * gaussian();
const above = (value: number, threshold: number): number => (value > threshold ? value : NaN);
const fitOf = (axis: Axis, entries: number, value: (draw: Draw) => number) =>
  fitLandauGauss(axis, filled(axis, entries, value));

test.each([
  [8, 10],
  [8, 0],
  [2, 20],
  [2, 2],
])('finds the MPV, the width %f and σ = %f', (width, sigma) => {
  const fit = fitOf(FINE, 50_000, (draw) => charge(draw, width, sigma))!;
  expect(Math.abs(fit.mpv - 100)).toBeLessThan(0.5);
  expect(fit.width / width).toBeCloseTo(1, 1);
  expect(Math.abs(fit.sigma ** 2 - sigma ** 2)).toBeLessThan(0.05 * sigma ** 2 + 0.2 * width ** 2);
  expect(fit.area / 50_000).toBeCloseTo(1, 1);
  const curve = landauGaussCurve(fit);
  expect(curve(fit.peak)).toBeGreaterThan(Math.max(curve(fit.peak - 0.2), curve(fit.peak + 0.2)));
});

test.each<[string, (draw: Draw) => number]>([
  ['a noise peak with twice the entries', (draw) => (draw.uniform() < 2 / 3 ? 15 + 5 * draw.gaussian() : charge(draw))],
  ['shared charge', (draw) => charge(draw) * (draw.uniform() < 0.1 ? draw.uniform() : 1)],
  ['a sharp threshold', (draw) => above(charge(draw), 90)],
  ['a smeared threshold', (draw) => above(charge(draw), 78 + 5 * draw.gaussian())],
  ['saturation', (draw) => Math.min(charge(draw), 140)],
  ['saturation of some clusters', (draw) => Math.min(charge(draw), draw.uniform() < 0.6 ? 150 : Infinity)],
  ['a tail that is cut off', (draw) => -above(-charge(draw), -135)],
  ['codes that fill bins unevenly', (draw) => 1.9 * Math.round(charge(draw) / 1.9)],
  ['codes that leave bins empty', (draw) => 7.3 * Math.round(charge(draw) / 7.3)],
])('the MPV stays within 1 %% with %s', (_, value) => {
  expect(Math.abs(fitOf(FINE, 50_000, value)!.mpv - 100)).toBeLessThan(1);
});

test.each([3, 6, 10])('fits 4-bit codes that peak at %i', (mpv) => {
  const fit = fitOf(CODES, 20_000, (draw) => Math.min(15, Math.round((mpv * charge(draw)) / 100)))!;
  expect(Math.abs(fit.mpv / mpv - 1)).toBeLessThan(0.01);
});

test('ends before the top code of one pixel, though larger clusters go beyond it', () => {
  const fit = fitOf({ ...CODES, bins: 32, max: 31.5 }, 5000, (draw) =>
    Math.min(Math.round(0.09 * charge(draw, 6, 8)), draw.uniform() < 0.3 ? Infinity : 14),
  )!;
  expect(fit.rangeMax).toBe(13.5);
  expect(Math.abs(fit.mpv / 9 - 1)).toBeLessThan(0.01);
});

test.each([
  [50, COARSE, 0.6, 0.4],
  [2000, FINE, 1, 0.15],
])('the error is the scatter of the MPV with %i entries', (entries, axis, fittedShare, tolerance) => {
  const draw = randomDraws();
  const pulls = Array.from({ length: 200 }, () => fitLandauGauss(axis, filled(axis, entries, charge, draw)))
    .filter((fit) => fit !== null)
    .map(({ mpv, mpvError }) => (mpv - 100) / mpvError);
  expect(pulls.length).toBeGreaterThanOrEqual(200 * fittedShare);
  expect(Math.abs(Math.sqrt(sum(pulls.map((pull) => pull ** 2)) / pulls.length) - 1)).toBeLessThan(tolerance);
});

test('still fits 10^8 entries, which no curve describes within their errors, and widens the error', () => {
  const bins = filled(FINE, 100_000, charge);
  const [few, many] = [bins, bins.map((count) => 1000 * count)].map((counts) => fitLandauGauss(FINE, counts)!);
  expect(Math.abs(many.mpv - 100)).toBeLessThan(0.5);
  expect(many.mpvError).toBeGreaterThan(few.mpvError / 2);
});

test.each<[string, Axis, number, (draw: Draw) => number]>([
  ['no entries', FINE, 0, charge],
  ['few entries', COARSE, 15, charge],
  ['a binary readout', CODES, 10_000, () => 1],
  [
    'the sizes of binary clusters',
    CODES,
    10_000,
    ({ uniform }) => [1, 1, 1, 2, 2, 2, 2, 3, 4, 4][Math.floor(10 * uniform())],
  ],
  ['a flat spectrum', FINE, 10_000, ({ uniform }) => 20 + 280 * uniform()],
  ['a falling spectrum', FINE, 10_000, ({ uniform }) => 20 - 50 * Math.log(uniform())],
  ['falling codes, the first thinned by the threshold', CODES, 10_000, ({ uniform }) => 1.2 - 3 * Math.log(uniform())],
])('gives nothing for %s', (_, axis, entries, value) => {
  expect(fitOf(axis, entries, value)).toBeNull();
});

test('whatever the bins hold, it gives nothing or finite numbers with the peak inside the range', () => {
  const counts = fc.array(fc.oneof(fc.constant(0), fc.nat(30), fc.nat(1e8)), { maxLength: 40, size: 'max' });
  const property = fc.property(counts, fc.boolean(), (random, isPeaked) => {
    const axis = { ...FINE, bins: random.length };
    const bins = random.map((count, bin) => (isPeaked ? count / (1 + (binCentre(axis, bin) - 100) ** 2) : count));
    const fit = fitLandauGauss(axis, bins.map(Math.round));
    return !fit || (Object.values(fit).every(Number.isFinite) && fit.peak > fit.rangeMin && fit.peak < fit.rangeMax);
  });
  expect(fc.check(property, { seed: 1, numRuns: 500 }).counterexample).toBeNull();
});
