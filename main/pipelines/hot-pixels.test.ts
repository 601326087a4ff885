import { expect, test } from 'vitest';
import { Random } from '../simulation/random.js';
import { findHotPixels, findHotPixelsOutsideSpots } from './hot-pixels.js';

const SIDE = 64;
const matrix = { columns: SIDE, rows: SIDE };
const pixelAt = (column: number, row: number): number => row * SIDE + column;

/** A Gaussian beam near the centre, with widths in pixels, over a little noise. */
function beamHits(particles: number, sigmaColumns: number, sigmaRows: number, seed = 1): Uint32Array {
  const random = new Random(seed);
  const hits = new Uint32Array(SIDE * SIDE).map(() => random.poisson(0.2));
  const [centreColumn, centreRow] = [32 + random.uniform(), 32 + random.uniform()];
  for (let particle = 0; particle < particles; particle++) {
    const [column, row] = [centreColumn + sigmaColumns * random.gaussian(), centreRow + sigmaRows * random.gaussian()];
    if (Math.min(column, row) >= 0 && Math.max(column, row) < SIDE)
      hits[pixelAt(Math.floor(column), Math.floor(row))]++;
  }
  return hits;
}

test.each([
  [8, 8],
  [1, 1],
  [0.7, 0.7],
  [0.4, 2],
  [0.5, 10],
])('a beam of %f by %f pixels has no hot ones', (sigmaColumns, sigmaRows) => {
  for (const particles of [5000, 200_000]) {
    for (const seed of [1, 2, 3]) {
      expect(findHotPixels(matrix, beamHits(particles, sigmaColumns, sigmaRows, seed))).toEqual([]);
    }
  }
});

test.each([
  ['a corner', 8, [0]],
  ['a block in the beam', 8, [pixelAt(32, 32), pixelAt(33, 32), pixelAt(32, 33), pixelAt(33, 33)]],
  ['a pair on the flank of a narrow beam', 2, [pixelAt(37, 32), pixelAt(38, 32)]],
  ['one pixel on the peak of a narrow beam', 1, [pixelAt(32, 32)]],
  ['a double column', 8, Array.from({ length: 2 * SIDE }, (_, at) => pixelAt(30 + (at % 2), at >> 1))],
])('finds %s', (_, sigmaPixels, hot) => {
  const hits = beamHits(20_000, sigmaPixels, sigmaPixels);
  for (const pixel of hot) hits[pixel] += 50_000;
  expect(findHotPixels(matrix, hits)).toEqual(hot);
});

test.each([1, 1.5, 4, 12, 20])(
  'a sharp spot of radius %f is spared without tracks, and noise beside it is not',
  (radius) => {
    const random = new Random(4);
    const hits = new Uint32Array(SIDE * SIDE).map((_, pixel) =>
      random.poisson(Math.hypot((pixel % SIDE) - 32, Math.floor(pixel / SIDE) - 32) <= radius ? 500 : 0.01),
    );
    const noisy = [pixelAt(60, 3), ...Array.from({ length: SIDE }, (_, row) => pixelAt(2, row))].sort((a, b) => a - b);
    for (const pixel of noisy) hits[pixel] = 300;
    expect(findHotPixelsOutsideSpots(matrix, hits)).toEqual(noisy);
  },
);
