import type { HitWordLayout } from '../../../common/setup/chip.js';
import { hitTag } from '../hit-packet.js';
import { fromGray, HEADER, HEADER_BYTES, MARKER_TIME_BITS, sinceRunStartNs } from './packet.js';

const MAX_HITS = 2 ** 16;
const MARKER_SPARE_BITS = 32 - MARKER_TIME_BITS;

/** Turns a datagram's words into hits in hit-packet layout, from slot 0 of one buffer that it reuses. */
export class MupixUnpacker {
  readonly times = new Float64Array(2 * MAX_HITS);
  readonly words = new Uint32Array(this.times.buffer);

  /** Times are bin centres, in ns since the run's start. False if the markers do not add up to `hits` and the length. */
  unpack(packet: DataView, hits: number, plane: number, { column, row, time, tot }: HitWordLayout): boolean {
    const { times, words } = this;
    const { binNs, isGray } = time;
    const [columnMask, rowMask, timeMask] = [(1 << column.bits) - 1, (1 << row.bits) - 1, (1 << time.bits) - 1];
    const clockBin = Math.floor(sinceRunStartNs(packet, HEADER.clock) / binNs);
    const clockBits = clockBin | 0;
    const binaryTag = hitTag(plane, 1);
    const length = packet.byteLength;
    let slot = 0;
    for (let at = HEADER_BYTES; at < length;) {
      const marker = packet.getInt32(at, true);
      const count = marker >>> MARKER_TIME_BITS;
      const end = at + 4 + 4 * count;
      if (end > length || slot + count > hits) return false;
      // The shifts extend the sign: of all times with the marker's low bits, the one nearest to the packet's clock.
      const markerBin = clockBin + (((marker - clockBits) << MARKER_SPARE_BITS) >> MARKER_SPARE_BITS);
      for (at += 4; at < end; at += 4, slot++) {
        const word = packet.getInt32(at, true);
        const stamp = (word >>> time.shift) & timeMask;
        const age = (marker - (isGray ? fromGray(stamp) : stamp)) & timeMask;
        times[2 * slot] = (markerBin - age + 0.5) * binNs;
        words[4 * slot + 2] = (((word >>> column.shift) & columnMask) << 16) | ((word >>> row.shift) & rowMask);
        if (tot) {
          const steps = (word >>> tot.shift) & ((1 << tot.bits) - 1);
          words[4 * slot + 3] = hitTag(plane, 1 + (tot.isGray ? fromGray(steps) : steps));
        } else words[4 * slot + 3] = binaryTag;
      }
    }
    return slot === hits;
  }
}
