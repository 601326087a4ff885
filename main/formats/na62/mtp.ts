import { RICH_SOURCE_ID } from './mgp.js';

/**
 * Multi trigger packets, in little-endian u32 words. Word 0: source [31:24], upper timestamp [23:0]. Word 1: primitives
 * [23:16], length in bytes [15:0]. Then timestamp words (top byte zero, upper timestamp below), each followed by its
 * primitives: id [31:16], low timestamp [15:8], fine time [7:0].
 */
const HEADER_WORDS = 2;
/** The first is a timestamp word, and the count of primitives has eight bits. */
const PAYLOAD_WORDS = 256;

/** Bits of a primitive's id. `valid` keeps its top byte from being zero, which marks a timestamp word. */
export const PRIMITIVE = { valid: 0x8000, accepted: 0x4000, late: 0x2000, detail: 0x1fff } as const;

/** Takes the first `length` bytes, and is done with them when it returns. */
export type SendDatagram = (bytes: Uint8Array, length: number) => void;

/** Packs primitives into datagrams. All but the last of a call are equally long, so the kernel can send them as one. */
export class MtpWriter {
  private readonly words = new Int32Array(HEADER_WORDS + PAYLOAD_WORDS);
  private readonly bytes = new Uint8Array(this.words.buffer);

  write(timestamps: Int32Array, ids: Int32Array, count: number, send: SendDatagram): void {
    const { words } = this;
    const { valid } = PRIMITIVE;
    for (let next = 0; next < count;) {
      const first = next;
      let end = HEADER_WORDS;
      for (let lastUpper = -1; next < count && end < HEADER_WORDS + PAYLOAD_WORDS;) {
        const timestamp = timestamps[next];
        // A timestamp word in the last place is followed by no primitive.
        if (timestamp >>> 8 !== lastUpper) words[end++] = lastUpper = timestamp >>> 8;
        else words[end++] = ((ids[next++] | valid) << 16) | ((timestamp & 0xff) << 8);
      }
      words[0] = (RICH_SOURCE_ID << 24) | words[HEADER_WORDS];
      words[1] = ((next - first) << 16) | (4 * end);
      send(this.bytes, 4 * end);
    }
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
 * Like `readMtp`, but without allocating, for a packet that begins at word `at`. Returns the number of primitives, 0
 * if it is no such packet. The timestamps come out as signed numbers.
 */
export function unpackMtp(
  words: Int32Array,
  at: number,
  bytes: number,
  timestamps: Int32Array,
  ids: Uint16Array,
): number {
  if (bytes < 4 * HEADER_WORDS || bytes % 4 !== 0 || (words[at + 1] & 0xffff) !== bytes) return 0;
  let upper = words[at];
  let primitives = 0;
  for (let next = at + HEADER_WORDS; next < at + (bytes >> 2); next++) {
    const word = words[next];
    if (word >>> 24 === 0) upper = word;
    else {
      timestamps[primitives] = (upper << 8) | ((word >>> 8) & 0xff);
      ids[primitives++] = word >>> 16;
    }
  }
  return primitives;
}
