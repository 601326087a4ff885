import type { Plane } from '../../../../common/geometry.js';
import { PLANE_BITS } from '../../../formats/hit-packet.js';
import { FRAME, HEADER, HIT } from '../layout.js';
import type { TelescopeModel } from '../model.js';

const NEIGHBOURHOOD_PIXELS = 2;
/** Edge pixels are often twice the size of the others, and a narrow beam peaks. */
const HOT_FACTOR = 4;
const POISSON_SIGMAS = 5;

/**
 * Pixels that fire far more often than the median of their neighbours. Judging locally leaves the beam spot alone,
 * and the median still sees a hot column or block.
 */
export function findHotPixels({ columns, rows }: Pick<Plane, 'columns' | 'rows'>, hits: ArrayLike<number>): number[] {
  const limit = (median: number): number =>
    HOT_FACTOR * (median + 1) + POISSON_SIGMAS * Math.sqrt(HOT_FACTOR * (median + 1));
  const lowestLimit = limit(0);
  const hot: number[] = [];
  for (let pixel = 0; pixel < hits.length; pixel++) {
    if (hits[pixel] <= lowestLimit) continue;
    const [column, row] = [pixel % columns, Math.floor(pixel / columns)];
    const neighbours: number[] = [];
    for (let y = Math.max(0, row - NEIGHBOURHOOD_PIXELS); y <= Math.min(rows - 1, row + NEIGHBOURHOOD_PIXELS); y++) {
      const lastX = Math.min(columns - 1, column + NEIGHBOURHOOD_PIXELS);
      for (let x = Math.max(0, column - NEIGHBOURHOOD_PIXELS); x <= lastX; x++) neighbours.push(hits[y * columns + x]);
    }
    if (hits[pixel] > limit(neighbours.sort((a, b) => a - b)[neighbours.length >> 1])) hot.push(pixel);
  }
  return hot;
}

/** Hits per pixel of one layer, masked or not. */
export function countHits(model: TelescopeModel, batches: Uint32Array[], layer: number): Uint32Array {
  const { columns, rows } = model.layers[layer].plane;
  const hits = new Uint32Array(columns * rows);
  for (const input of batches) {
    for (let frame = input[HEADER.contextFrames]; frame < input[HEADER.frameCount]; frame++) {
      const frameAt = input[HEADER.framesAt] + FRAME.size * frame;
      const first = HEADER.size + HIT.size * input[frameAt + FRAME.firstHit];
      for (let at = first; at < first + HIT.size * input[frameAt + FRAME.hitCount]; at += HIT.size) {
        const [time, pixel] = [input[at + HIT.time], input[at + HIT.pixel]];
        if ((input[at + HIT.tag] & PLANE_BITS) !== layer) continue;
        if (time < input[frameAt + FRAME.ownStart] || time >= input[frameAt + FRAME.ownEnd]) continue;
        hits[(pixel & 0xffff) * columns + (pixel >>> 16)]++;
      }
    }
  }
  return hits;
}
