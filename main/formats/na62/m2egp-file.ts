import { InputError } from '../../../common/text/errors.js';

/** An event: this header, then 16-bit channels, padded to a multiple of it. All is little-endian. */
const HEADER_BYTES = 16;
const AT = { timestamp: 0, hits: 5, marker: 6, boardHits: 8, storedRings: 14 };

export interface M2egpEvent {
  timestamp: number;
  channels: number[];
  /** Byte 14, which labelled samples use for a reconstructed ring count. */
  storedRings: number;
}

const eventBytes = (hits: number): number => HEADER_BYTES * (1 + Math.ceil((2 * hits) / HEADER_BYTES));

export function startsWithM2egp(bytes: Uint8Array, start = 0): boolean {
  return bytes[start + AT.marker] === 0xff && bytes[start + AT.marker + 1] === 0xff;
}

function faultAt(bytes: Buffer, start: number): string | undefined {
  if (start + HEADER_BYTES > bytes.length) return 'is cut short';
  if (bytes.readUInt16LE(start + AT.marker) !== 0xffff) return 'lacks the marker 0xFFFF';
  const hits = bytes[start + AT.hits];
  const boardHits = bytes.subarray(start + AT.boardHits, start + AT.boardHits + 4).reduce((sum, count) => sum + count);
  // A writer that does not know the boards leaves their counts at zero.
  if (boardHits !== 0 && boardHits !== hits) return `has ${hits} hits, but its boards have ${boardHits}`;
  return start + eventBytes(hits) > bytes.length ? 'is cut short' : undefined;
}

/** Merged events back to back. The whole file is checked before the first event is read. */
export function readM2egpFile(bytes: Buffer, place: string): Iterable<M2egpEvent> & { length: number } {
  let event = 0;
  for (let start = 0; start < bytes.length; start += eventBytes(bytes[start + AT.hits]), event++) {
    const fault = faultAt(bytes, start);
    if (fault === undefined) continue;
    const remedy = `Copy the file again${start > 0 ? `, or cut it to ${start} bytes to read the events before` : ''}`;
    throw new InputError(`${place}, byte ${start}`, `M2EGP event ${event} ${fault}`, remedy);
  }
  return { length: event, [Symbol.iterator]: () => eventsOf(bytes) };
}

function* eventsOf(bytes: Buffer): Generator<M2egpEvent, void> {
  for (let start = 0; start < bytes.length; start += eventBytes(bytes[start + AT.hits])) {
    // Only the count tells hits from padding, since 0 is a channel too.
    const length = bytes[start + AT.hits];
    const channels = Array.from({ length }, (_, hit) => bytes.readUInt16LE(start + HEADER_BYTES + 2 * hit));
    yield { timestamp: bytes.readUInt32LE(start + AT.timestamp), channels, storedRings: bytes[start + AT.storedRings] };
  }
}
