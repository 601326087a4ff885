import { expect, test } from 'vitest';
import { trendPoints } from './trend-points.js';

test('a trend breaks where nothing was measured, and a lone sample still draws a line', () => {
  const mean = [99, 98, 97];
  const points = trendPoints({ atMs: [0, 2000, 60_000], mean, min: mean, max: mean }, 2000, 1);
  expect(points.map(({ y }) => y)).toEqual([99, 98, null, 97, 97]);
  expect(points.at(-1).x).toBe(62_000);
});
