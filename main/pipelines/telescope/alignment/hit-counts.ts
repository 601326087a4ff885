import { PLANE_BITS } from '../../../formats/hit-packet.js';
import { FRAME, HEADER, HIT } from '../layout.js';
import type { TelescopeModel } from '../model.js';

/** By layer, the hits per pixel, masked or not. */
export function countHits({ layers, cuts }: TelescopeModel, batches: Uint32Array[]): Uint32Array[] {
  const hits = layers.map(({ plane }) => new Uint32Array(plane.columns * plane.rows));
  const columns = Int32Array.from(layers, ({ plane }) => plane.columns);
  for (const input of batches) {
    for (let frame = input[HEADER.contextFrames]; frame < input[HEADER.frameCount]; frame++) {
      countFrame(input, input[HEADER.framesAt] + FRAME.size * frame, cuts.timeBits, columns, hits);
    }
  }
  return hits;
}

function countFrame(
  input: Uint32Array,
  frameAt: number,
  timeBits: number,
  columns: Int32Array,
  hits: Uint32Array[],
): void {
  const first = HEADER.size + HIT.size * input[frameAt + FRAME.firstHit];
  const end = first + HIT.size * input[frameAt + FRAME.hitCount];
  const ownStart = input[frameAt + FRAME.ownStart];
  const ownEnd = input[frameAt + FRAME.ownEnd];
  for (let at = first; at < end; at += HIT.size) {
    const time = input[at + HIT.time] & timeBits;
    const pixel = input[at + HIT.pixel];
    const layer = input[at + HIT.tag] & PLANE_BITS;
    if (time >= ownStart && time < ownEnd) hits[layer][(pixel & 0xffff) * columns[layer] + (pixel >>> 16)]++;
  }
}
