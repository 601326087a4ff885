import type { HitWordLayout } from '../../../common/setup/chip.js';
import { HEADER, HEADER_BYTES, MARKER_TIME_BITS } from '../../formats/mupix/packet.js';

const MARKER_TIME_MASK = 2 ** MARKER_TIME_BITS - 1;
const CLOCK_WORDS = [HEADER.clock / 4, HEADER.watermark / 4];

const commonDivisor = (a: number, b: number): number => (b === 0 ? a : commonDivisor(b, a % b));

/** The first time from `leastNs` on after which every source's time stamps repeat, so that hit words can stay as they are. */
export function repeatPeriodNs(layouts: HitWordLayout[], leastNs: number): number {
  const turnNs = layouts
    .map(({ time }) => time.binNs * 2 ** time.bits)
    .reduce((common, own) => (common / commonDivisor(common, own)) * own, 1);
  return turnNs * Math.ceil(leastNs / turnNs);
}

/** A datagram whose hits can be made to come a whole number of such periods later, again and again. */
export class RepeatedPacket {
  private readonly words: Uint32Array;
  /** Listed, since walking from marker to marker would wait for the memory at every step. */
  private readonly markerWords: number[] = [];

  /** `bytes` are changed in place, and must begin at a multiple of four. */
  constructor(
    readonly bytes: Buffer,
    private readonly layout: HitWordLayout,
  ) {
    const words = (this.words = new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length >> 2));
    for (let at = HEADER_BYTES / 4; at < words.length; at += 1 + (words[at] >>> MARKER_TIME_BITS)) {
      this.markerWords.push(at);
    }
  }

  delay(delayNs: number): void {
    const { words } = this;
    for (const at of CLOCK_WORDS) {
      const lowNs = words[at] + delayNs;
      words[at] = lowNs;
      words[at + 1] += Math.floor(lowNs / 2 ** 32);
    }
    const delayBins = (delayNs / this.layout.time.binNs) & MARKER_TIME_MASK;
    for (const at of this.markerWords) {
      words[at] = (words[at] & ~MARKER_TIME_MASK) | ((words[at] + delayBins) & MARKER_TIME_MASK);
    }
  }
}

/** A copy that is delayed likewise. */
export function delayedPacket(packet: Uint8Array, layout: HitWordLayout, delayNs: number): Buffer {
  const bytes = Buffer.allocUnsafeSlow(packet.length);
  bytes.set(packet);
  new RepeatedPacket(bytes, layout).delay(delayNs);
  return bytes;
}
