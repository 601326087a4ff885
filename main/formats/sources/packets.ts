import type { Timing } from '../../../common/planes/summary.js';
import { HitPacketWriter } from '../hit-packet.js';
import type { SourcePacket } from '../hit-source.js';
import type { Blocks } from './record-store.js';

/** Sorted hits as packets, of which there are about `hitCount`. */
export function* hitPackets(blocks: Blocks, hitCount: number, timing: Timing): Generator<SourcePacket, void> {
  const writer = new HitPacketWriter();
  let delivered = 0;
  for (const { words, doubles, count } of blocks) {
    writer.addLaidOut(words.subarray(0, 4 * count));
    delivered += count;
    const last = doubles[2 * count - 2];
    yield {
      bytes: writer.take(timing === 'triggered' ? Math.floor(last) : last),
      progress: Math.min(1, delivered / hitCount),
    };
  }
  yield { bytes: writer.take(Infinity), progress: 1 };
}
