import type { SourcePacket } from './hit-source.js';

/**
 * Among hit packets, says that a source's hits are missing or incomplete for a while. It comes before any watermark
 * passes that time. Little-endian: u32 magic, u32 0 (the hit count), then as f64 the source (a plane's index, or the
 * next number for the scintillators), the start and the end, in the time of its hits.
 */
const MAGIC = 0x3170_6167; // "gap1"
const BYTES = 32;

/** The link under which triggered recording stores them. */
export const GAP_LINK = 0xff02;

/** `to` is not part of the gap. */
export type OnGap = (source: number, from: number, to: number) => void;
export type Gap = Parameters<OnGap>;

export function gapPacket(source: number, from: number, to: number): Uint8Array {
  const { buffer } = Float64Array.of(0, source, from, to);
  new Uint32Array(buffer)[0] = MAGIC;
  return new Uint8Array(buffer);
}

/** Takes a packet seen both as words and as float64. */
export function readGapPacket(words: Uint32Array, doubles: Float64Array): Gap | undefined {
  return words[0] === MAGIC && words.byteLength === BYTES ? [doubles[1], doubles[2], doubles[3]] : undefined;
}

/** Puts each gap before the first hit packet whose watermark passes its start. Each list is in the order of the starts. */
export function* withGaps(packets: Iterable<SourcePacket>, lists: Iterator<Gap, void>[]): Generator<SourcePacket> {
  const ahead = lists.map((list) => list.next().value);
  for (const packet of packets) {
    const watermark = new DataView(packet.bytes.buffer, packet.bytes.byteOffset).getFloat64(8, true);
    for (const [index, list] of lists.entries()) {
      for (let gap; (gap = ahead[index]) && gap[1] <= watermark; ahead[index] = list.next().value) {
        yield { ...packet, bytes: gapPacket(...gap) };
      }
    }
    yield packet;
  }
}
