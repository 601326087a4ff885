import { expect, test } from 'vitest';
import { highlandRad } from './scattering.js';

test('one radiation length deflects a fast particle by 13.6 mrad per GeV', () => {
  expect(highlandRad(1, 1, 0)).toBeCloseTo(0.0136, 9);
});

test('a thin layer has the logarithmic correction', () => {
  expect(highlandRad(0.01, 5, 0.000511) * 1e6).toBeCloseTo(224.4, 1);
});

test('a slow proton scatters more', () => {
  // At 0.5 GeV, beta is 0.4703.
  expect(highlandRad(0.01, 0.5, 0.938272) * 1e3).toBeCloseTo(5.103, 2);
});

test('layers that share a total budget add in quadrature to the whole', () => {
  expect(Math.hypot(highlandRad(0.003, 5, 0, 0.01), highlandRad(0.007, 5, 0, 0.01)) * 1e6).toBeCloseTo(224.4, 1);
});

test('no material, no scattering', () => {
  expect(highlandRad(0, 5, 0)).toBe(0);
});
