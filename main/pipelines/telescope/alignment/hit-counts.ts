import { PLANE_BITS } from '../../../formats/hit-packet.js';
import { FRAME, HEADER, HIT } from '../layout.js';
import type { TelescopeModel } from '../model.js';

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
