import type { Setup } from '../../../common/setup/setup.js';
import { runInput } from './live-telescope.js';
import { chargeOf, HitPacketWriter, PLANE_BITS } from '../../formats/hit-packet.js';
import type { RawPacket } from '../../formats/raw/records.js';
import type { HitSink } from './building/decoder.js';

/** A run's packets as the hit packets that alignment reads. */
export function* decodedHits(setup: Setup, packets: Iterable<RawPacket>): Generator<Uint8Array> {
  const decode = runInput(setup).createDecoder();
  const writer = new HitPacketWriter();
  const full: Uint8Array[] = [];
  let watermark = -Infinity;
  const sink: HitSink = {
    add(times, words, first, end) {
      for (let slot = first; slot < end; slot++) {
        if (writer.isFull) full.push(writer.take(watermark).slice());
        const pixel = words[4 * slot + 2];
        const tag = words[4 * slot + 3];
        writer.add(tag & PLANE_BITS, pixel >>> 16, pixel & 0xffff, chargeOf(tag), times[2 * slot]);
      }
    },
    advance: (time) => (watermark = Math.max(watermark, time)),
  };
  for (const packet of packets) {
    decode(packet, sink);
    yield* full.splice(0);
  }
  decode.flush?.(sink);
  yield* full;
  yield writer.take(watermark);
}
