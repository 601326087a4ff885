import type { HitWordLayout } from '../../../common/setup/chip.js';
import { HEADER, HEADER_BYTES, MARKER_TIME_BITS } from '../../formats/mupix/packet.js';

const MARKER_TIME_MASK = 2 ** MARKER_TIME_BITS - 1;

const commonDivisor = (a: number, b: number): number => (b === 0 ? a : commonDivisor(b, a % b));

/** The first time from `leastNs` on after which every source's time stamps repeat, so that hit words can stay as they are. */
export function repeatPeriodNs(layouts: HitWordLayout[], leastNs: number): number {
  const turnNs = layouts
    .map(({ time }) => time.binNs * 2 ** time.bits)
    .reduce((common, own) => (common / commonDivisor(common, own)) * own, 1);
  return turnNs * Math.ceil(leastNs / turnNs);
}

/** Makes a datagram's hits come a whole number of such periods later. It must begin at a multiple of four bytes. */
export function delayPacket(bytes: Buffer, { time }: HitWordLayout, delayNs: number): void {
  for (const field of [HEADER.clock, HEADER.watermark]) {
    bytes.writeBigUInt64LE(BigInt.asUintN(64, bytes.readBigUInt64LE(field) + BigInt(delayNs)), field);
  }
  const words = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >> 2);
  const delayBins = (delayNs / time.binNs) & MARKER_TIME_MASK;
  for (let at = HEADER_BYTES / 4; at < words.length; at += 1 + (words[at] >>> MARKER_TIME_BITS)) {
    words[at] = (words[at] & ~MARKER_TIME_MASK) | ((words[at] + delayBins) & MARKER_TIME_MASK);
  }
}

/** The same, on a copy. */
export function delayedPacket(packet: Uint8Array, layout: HitWordLayout, delayNs: number): Buffer {
  const bytes = Buffer.allocUnsafeSlow(packet.length);
  bytes.set(packet);
  delayPacket(bytes, layout, delayNs);
  return bytes;
}
