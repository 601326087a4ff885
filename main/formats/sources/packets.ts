import { HitPacketWriter } from '../hit-packet.js';
import type { SourcePacket } from '../hit-source.js';
import type { Blocks } from './record-store.js';

/** Sorted hits as packets, of which there are about `hitCount`. */
export function* hitPackets(blocks: Blocks, hitCount: number): Generator<SourcePacket, void> {
  const writer = new HitPacketWriter();
  let delivered = 0;
  for (const { words, doubles, count } of blocks) {
    writer.addLaidOut(words.subarray(0, 4 * count));
    delivered += count;
    yield { bytes: writer.take(doubles[2 * count - 2]), progress: Math.min(1, delivered / hitCount) };
  }
  yield { bytes: writer.take(Infinity), progress: 1 };
}
