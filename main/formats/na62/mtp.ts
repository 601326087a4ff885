import type { SendDatagram } from '../link-format.js';
import { RICH_SOURCE_ID } from './mgp.js';

/**
 * Multi trigger packets, in little-endian u32 words. Word 0: source [31:24], upper timestamp [23:0]. Word 1: primitives
 * [23:16], length in bytes [15:0]. Then timestamp words (top byte zero, upper timestamp below), each followed by its
 * primitives: id [31:16], low timestamp [15:8], fine time [7:0].
 */
const HEADER_WORDS = 2;
/** A timestamp word follows the header, and the count of primitives has eight bits. */
const PACKET_WORDS = HEADER_WORDS + 256;
const NO_UPPER = -1;

/** Bits of a primitive's id. `valid` keeps its top byte from being zero, which marks a timestamp word. */
export const PRIMITIVE = { valid: 0x8000, accepted: 0x4000, late: 0x2000, detail: 0x1fff } as const;

/** Where a writer finds a primitive's parts. */
export interface PrimitiveLayout {
  /** From one event's timestamp to the next one's. */
  timestampStrideWords: number;
  /** In an event's decision word. */
  acceptedShift: number;
  detailShift: number;
  detailMask: number;
}

/** Consecutive events that are all in time, or all late. */
export interface DecidedEvents {
  count: number;
  timestamps: Uint32Array;
  timestampsAt: number;
  decisions: Uint32Array;
  decisionsAt: number;
  /** The bits of `PRIMITIVE` that replace the verdicts; 0 if the events are in time. */
  lateBits: number;
}

/** Packs primitives into datagrams. Until a `flush` they are equally long, so the kernel can send them as one. */
export class MtpWriter {
  private readonly words = new Int32Array(PACKET_WORDS);
  private readonly bytes = new Uint8Array(this.words.buffer);
  private end = HEADER_WORDS;
  private primitives = 0;
  private upper = NO_UPPER;

  constructor(private readonly layout: PrimitiveLayout) {}

  add(events: DecidedEvents, send: SendDatagram): void {
    for (let next = 0; next < events.count;) {
      next = this.fill(events, next);
      if (this.end === PACKET_WORDS) this.flush(send);
    }
  }

  flush(send: SendDatagram): void {
    const { words, end, primitives } = this;
    if (primitives === 0) return;
    words[0] = (RICH_SOURCE_ID << 24) | words[HEADER_WORDS];
    words[1] = (primitives << 16) | (4 * end);
    this.end = HEADER_WORDS;
    this.primitives = 0;
    this.upper = NO_UPPER;
    send(this.bytes, 4 * end);
  }

  /** Until the packet is full; returns the first event that is left. The loop runs for every event, so it keeps to int32. */
  private fill(
    { count, timestamps, timestampsAt, decisions, decisionsAt, lateBits }: DecidedEvents,
    first: number,
  ): number {
    const { words } = this;
    const { timestampStrideWords, acceptedShift, detailShift, detailMask } = this.layout;
    const fixedBits = PRIMITIVE.valid | lateBits;
    const acceptedBit = lateBits === 0 ? PRIMITIVE.accepted | 0 : 0;
    let { end, upper } = this;
    let next = first;
    for (let at = timestampsAt + timestampStrideWords * first; next < count && end < PACKET_WORDS; end++) {
      const timestamp = timestamps[at] | 0;
      // A timestamp word in the last place is followed by no primitive.
      if (timestamp >>> 8 !== upper) words[end] = upper = timestamp >>> 8;
      else {
        const decision = decisions[decisionsAt + next++] | 0;
        // Without a branch, which could not be predicted.
        const verdict = ((decision << (31 - acceptedShift)) >> 31) & acceptedBit;
        words[end] =
          ((fixedBits | verdict | ((decision >> detailShift) & detailMask)) << 16) | ((timestamp & 0xff) << 8);
        at += timestampStrideWords;
      }
    }
    this.primitives += next - first;
    this.end = end;
    this.upper = upper;
    return next;
  }
}

/** False if the datagram is no such packet. */
export function readMtp(bytes: Uint8Array, take: (timestamp: number, id: number) => void): boolean {
  if (bytes.length < 4 * HEADER_WORDS || bytes.length % 4 !== 0) return false;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (view.getUint16(4, true) !== bytes.length) return false;
  let upper = view.getUint32(0, true) & 0xff_ffff;
  for (let at = 4 * HEADER_WORDS; at < bytes.length; at += 4) {
    const word = view.getUint32(at, true);
    if (word >>> 24 === 0) upper = word;
    else take(((upper << 8) | ((word >>> 8) & 0xff)) >>> 0, word >>> 16);
  }
  return true;
}

/**
 * Like `readMtp`, but without allocating, for packets that lie back to back from word `at`. Returns the number of
 * primitives, 0 if there is anything but such packets. The timestamps come out as signed numbers.
 */
export function unpackMtps(
  words: Int32Array,
  at: number,
  bytes: number,
  timestamps: Int32Array,
  ids: Uint16Array,
): number {
  if (bytes % 4 !== 0) return 0;
  const end = at + (bytes >> 2);
  let primitives = 0;
  while (at < end) {
    const packetBytes = words[at + 1] & 0xffff;
    const packetEnd = at + (packetBytes >> 2);
    if (packetBytes < 4 * HEADER_WORDS || packetBytes % 4 !== 0 || packetEnd > end) return 0;
    let upper = words[at];
    for (at += HEADER_WORDS; at < packetEnd; at++) {
      const word = words[at];
      if (word >>> 24 === 0) upper = word;
      else {
        timestamps[primitives] = (upper << 8) | ((word >>> 8) & 0xff);
        ids[primitives++] = word >>> 16;
      }
    }
  }
  return primitives;
}
