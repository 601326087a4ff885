import { expect, test } from 'vitest';
import { sum } from '../statistics/sum.js';
import { fitLandauGauss } from './landau-gauss.js';
import { randomDraws } from './sampling.fixture.js';
import { shownSpectrum, SPECTRUM_BINS, spectrumBin, spectrumMean } from './spectrum.js';

const DECLARED = { title: 'Charge', bins: SPECTRUM_BINS, min: 0, max: SPECTRUM_BINS };

function stored(values: number[]): Float64Array {
  const bins = new Float64Array(SPECTRUM_BINS);
  for (const value of values) bins[spectrumBin(value)]++;
  return bins;
}

function charges(entries: number, mpv: number): number[] {
  const { landau, gaussian } = randomDraws();
  return Array.from({ length: entries }, () => mpv * Math.min(10, 1 + 0.08 * landau() + 0.05 * gaussian()));
}

function mpvOf(values: number[]): number {
  const { x, bins } = shownSpectrum(DECLARED, stored(values));
  return fitLandauGauss(x, bins).mpv;
}

test.each([0.3, 17, 1e6])('each shown bin of charges around %d holds exactly the entries between its edges', (mpv) => {
  const values = charges(5000, mpv).map(Math.fround);
  const { x, bins } = shownSpectrum(DECLARED, stored(values));
  const expected = new Float64Array(x.bins);
  for (const value of values.filter((own) => own < x.max)) expected[Math.floor((value / x.max) * x.bins)]++;
  expect(bins).toEqual(expected);
  expect(sum(bins)).toBeGreaterThanOrEqual(0.97 * values.length);
  expect(spectrumMean(stored(values)) / (sum(values) / values.length)).toBeCloseTo(1, 3);
});

test('codes have a bin each, and zero is one of them', () => {
  const { x, bins } = shownSpectrum(DECLARED, stored([0, 3, 3, 4, 4, 4, 5]));
  expect([x.min, (x.max - x.min) / x.bins, ...bins.subarray(0, 6)]).toEqual([-0.5, 1, 1, 0, 0, 2, 3, 1]);
});

test.each([1000, 20_000])('calibrated codes leave the most probable value of %d entries where it is', (entries) => {
  const values = charges(entries, 2000);
  for (const [gain, offset] of [
    [250, 100],
    [256, 10],
    [128, 120],
    [190, 0],
  ]) {
    const codes = values.map((value) => Math.round((value - offset) / gain));
    const calibrated = mpvOf(codes.map((code) => offset + gain * code));
    expect(Math.abs(calibrated / (offset + gain * mpvOf(codes)) - 1), `${gain}`).toBeLessThan(0.01);
  }
});

test.each([
  [300, 800],
  [100, 50],
  [60, 800],
  [1700, 2500],
  [250, 0],
])(
  'with a gain of %d and an offset of %d, clusters of several pixels still give a most probable value',
  (gain, offset) => {
    const { uniform } = randomDraws();
    const mpv = offset + 7.4 * gain;
    const calibrated = (charge: number): number => offset + gain * Math.round((charge - offset) / gain);
    const clusters = charges(8000, mpv).map((charge) => {
      const shared = uniform() < 0.4 ? charge * (0.2 + 0.3 * uniform()) : 0;
      return [calibrated(charge - shared), shared && calibrated(shared)];
    });
    const { x, bins } = shownSpectrum(DECLARED, stored(clusters.map(sum)), stored(clusters.map(([seed]) => seed)));
    expect(Math.abs(fitLandauGauss(x, bins).mpv / mpv - 1)).toBeLessThan(0.01);
  },
);
