import type { HitWordLayout } from '../../../../common/setup/chip.js';
import { HEADER, HEADER_BYTES, MARKER_TIME_BITS } from '../../../formats/mupix/packet.js';

const HEADER_WORDS = HEADER_BYTES / 4;
const [CLOCK_WORD, RUN_START_WORD] = [HEADER.clock / 4, HEADER.runStart / 4];
const TIME_BITS = MARKER_TIME_BITS;
const SPARE_BITS = 32 - MARKER_TIME_BITS;

/** The time bin, since the run's start, of the clock in the header that begins at word `first`. */
export function clockBinOf(words: Uint32Array, first: number, binNs: number): number {
  const high = (words[first + CLOCK_WORD + 1] - words[first + RUN_START_WORD + 1]) | 0;
  return Math.floor((high * 2 ** 32 + (words[first + CLOCK_WORD] - words[first + RUN_START_WORD])) / binNs);
}

/** Bounds the times of a datagram's hits by its markers alone, which is far quicker than unpacking it. */
export class MarkerScan {
  /** Since the run's start. */
  earliestNs = NaN;
  latestNs = NaN;

  /** False if the markers do not add up to `hits` and the length. */
  read(words: Uint32Array, first: number, length: number, hits: number, { time }: HitWordLayout): boolean {
    const clockBin = clockBinOf(words, first, time.binNs);
    const clockBits = clockBin | 0;
    const end = (first + length) | 0;
    let least = 1 << TIME_BITS;
    let most = -least;
    let markers = 0;
    let at = (first + HEADER_WORDS) | 0;
    for (; at < end; markers++) {
      const marker = words[at] | 0;
      const lead = ((marker - clockBits) << SPARE_BITS) >> SPARE_BITS;
      if (lead < least) least = lead;
      if (lead > most) most = lead;
      at = (at + 1 + (marker >>> TIME_BITS)) | 0;
    }
    this.earliestNs = (clockBin + least + 1 - (1 << time.bits)) * time.binNs;
    this.latestNs = (clockBin + most + 1) * time.binNs;
    return at === end && HEADER_WORDS + markers + hits === length;
  }
}
