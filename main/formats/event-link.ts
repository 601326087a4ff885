import type { PacketIdentity } from './link-format.js';

/** Little-endian u32: magic, run, sequence, hits, part, parts. A pipeline's packet follows, or one part of it. */
export const EVENT_LINK_HEADER_BYTES = 24;
const MAGIC = 0x3145_4442; // "BDE1"
/** Stays below the smallest limit that common systems set on a datagram. */
const MAX_PART_BYTES = 8192;
const MAX_PARTS = 4096;

export interface EventLinkHeader extends PacketIdentity {
  part: number;
  parts: number;
}

const wordAt = (bytes: Uint8Array, word: number): number =>
  (bytes[4 * word] | (bytes[4 * word + 1] << 8) | (bytes[4 * word + 2] << 16) | (bytes[4 * word + 3] << 24)) >>> 0;

/** False if the datagram is not of this format. */
export function readEventLinkHeader(bytes: Uint8Array, into: PacketIdentity & Partial<EventLinkHeader>): boolean {
  if (bytes.length < EVENT_LINK_HEADER_BYTES || wordAt(bytes, 0) !== MAGIC) return false;
  into.source = 0;
  into.run = wordAt(bytes, 1);
  into.sequence = wordAt(bytes, 2);
  into.hits = wordAt(bytes, 3);
  into.part = wordAt(bytes, 4);
  into.parts = wordAt(bytes, 5);
  return into.part < into.parts && into.parts <= MAX_PARTS;
}

/** Numbers the datagrams of one source in one run. */
export class EventLinkWriter {
  private sequence = 0;

  constructor(private readonly run: number) {}

  *datagrams(packet: Uint8Array, hits: number): Generator<Uint8Array> {
    const parts = Math.max(1, Math.ceil(packet.length / MAX_PART_BYTES));
    for (let part = 0; part < parts; part++) {
      const payload = packet.subarray(part * MAX_PART_BYTES, (part + 1) * MAX_PART_BYTES);
      const header = Uint32Array.of(MAGIC, this.run, this.sequence++, part === 0 ? hits : 0, part, parts);
      yield Buffer.concat([new Uint8Array(header.buffer), payload]);
    }
  }
}
