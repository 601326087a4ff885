import type { Plane } from '../../common/geometry/geometry.js';
import { medianOf } from '../../common/statistics/median.js';

const NEIGHBOURHOOD_PIXELS = 2;
/** Edge pixels are often twice the size of the others, and a narrow beam peaks. */
const HOT_FACTOR = 4;
const POISSON_SIGMAS = 5;
/** Far enough out that a beam too narrow for the median has faded. */
const SURROUNDINGS_PIXELS = 5;
/** A beam half a pixel wide can be climbed in steps no steeper than this. */
const MAX_BEAM_STEP = 15;
const NEIGHBOURS_IN_A_SPOT = 3;

type Matrix = Pick<Plane, 'columns' | 'rows'>;

const limitOver = (usual: number): number =>
  HOT_FACTOR * (usual + 1) + POISSON_SIGMAS * Math.sqrt(HOT_FACTOR * (usual + 1));

/**
 * Pixels that fire far more often than the median of their neighbours. Judging locally leaves the beam spot alone,
 * and the median still sees a hot column or block.
 */
export function findHotPixels(matrix: Matrix, hits: ArrayLike<number>): number[] {
  const lowestLimit = limitOver(0);
  const suspects = new Set<number>();
  for (let pixel = 0; pixel < hits.length; pixel++) {
    if (hits[pixel] <= lowestLimit) continue;
    const neighbours = pixelsAround(matrix, pixel, 0, NEIGHBOURHOOD_PIXELS).map((other) => hits[other]);
    if (hits[pixel] > limitOver(medianOf(neighbours))) suspects.add(pixel);
  }

  const hot: number[] = [];
  for (const first of suspects) {
    const group = new Set([first]);
    const skirt = new Set<number>();
    for (const pixel of group) {
      for (const other of pixelsAround(matrix, pixel, 1, 1)) (suspects.has(other) ? group : skirt).add(other);
    }
    const beam = beamPixels(matrix, hits, group, skirt);
    for (const pixel of group) {
      suspects.delete(pixel);
      if (!beam.has(pixel)) hot.push(pixel);
    }
  }
  return hot.sort((a, b) => a - b);
}

/**
 * Without tracks, the light may be that of a source or a laser behind a collimator, whose spot ends as sharply as noise
 * does. So a pixel that has several busy neighbours is left alone too. One of a hot column has only two.
 */
export function findHotPixelsOutsideSpots(matrix: Matrix, hits: ArrayLike<number>): number[] {
  return findHotPixels(matrix, hits).filter((pixel) => {
    const busy = pixelsAround(matrix, pixel, 1, 1).filter((other) => MAX_BEAM_STEP * hits[other] >= hits[pixel]);
    return busy.length < NEIGHBOURS_IN_A_SPOT;
  });
}

/**
 * A beam of a pixel or two also beats the median. But it rises by degrees from a skirt of busy pixels, where noise
 * ends at a pixel's edge. Returns the skirt and the pixels of the group that can be climbed from it.
 */
function beamPixels(matrix: Matrix, hits: ArrayLike<number>, group: Set<number>, skirt: Set<number>): Set<number> {
  const pixels = [...group];
  const columns = new Set(pixels.map((pixel) => pixel % matrix.columns));
  const rows = new Set(pixels.map((pixel) => Math.floor(pixel / matrix.columns)));
  if (columns.size === matrix.columns || rows.size === matrix.rows) return new Set();

  const peak = pixels.reduce((a, b) => (hits[b] > hits[a] ? b : a));
  const surroundings = pixelsAround(matrix, peak, SURROUNDINGS_PIXELS, SURROUNDINGS_PIXELS).map((pixel) => hits[pixel]);
  const skirtHits = [...skirt].reduce((sum, pixel) => sum + hits[pixel], 0);
  // Under one hit a pixel the median is zero, and the share of pixels hit tells more.
  const usual = medianOf(surroundings) || surroundings.filter(Boolean).length / Math.max(1, surroundings.length);
  if (skirtHits <= limitOver(skirt.size * usual)) return new Set();

  const beam = new Set(skirt);
  for (const pixel of beam) {
    for (const other of pixelsAround(matrix, pixel, 1, 1)) {
      if (group.has(other) && hits[other] <= MAX_BEAM_STEP * hits[pixel]) beam.add(other);
    }
  }
  return beam;
}

/** Those whose distance, in columns or rows, whichever is larger, lies in this range. */
function pixelsAround({ columns, rows }: Matrix, pixel: number, nearest: number, furthest: number): number[] {
  const [column, row] = [pixel % columns, Math.floor(pixel / columns)];
  const pixels: number[] = [];
  for (let y = Math.max(0, row - furthest); y <= Math.min(rows - 1, row + furthest); y++) {
    for (let x = Math.max(0, column - furthest); x <= Math.min(columns - 1, column + furthest); x++) {
      if (Math.max(Math.abs(x - column), Math.abs(y - row)) >= nearest) pixels.push(y * columns + x);
    }
  }
  return pixels;
}
