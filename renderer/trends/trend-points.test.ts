import { expect, test } from 'vitest';
import { trendPoints, trendTable } from './trend-points.js';

test('a trend breaks where nothing was measured, and a lone sample still draws a line', () => {
  const mean = [99, 98, 97];
  const points = trendPoints({ atMs: [0, 2000, 60_000], mean, min: mean, max: mean }, 2000, 1);
  expect(points.map(({ y }) => y)).toEqual([99, 98, null, 97, 97]);
  expect(points.at(-1).x).toBe(62_000);
});

test('exports a lone sample once, with what it was made from', () => {
  const { rows } = trendTable(['hv'], [{ atMs: [0], mean: [2], min: [1], max: [4] }], 'A', 'Run 3, SIMULATION');
  expect(rows).toEqual([['hv', '1970-01-01T00:00:00.000Z', 2, 1, 4, 'A', 'Run 3, SIMULATION']]);
});
