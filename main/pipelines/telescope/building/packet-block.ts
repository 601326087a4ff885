import { record } from '../../../dataplane/layout.js';
import { allocateWords } from '../../../dataplane/words.js';

/**
 * The float64 fields before each packet's content. All of its hits that are in time lie from `firstCell` to `lastCell`;
 * `watermarkTicks` is what had been promised when it arrived. `next` is the index of the next packet's fields.
 */
export const HELD = record('next', 'source', 'bytes', 'hits', 'firstCell', 'lastCell', 'watermarkTicks');

/** The source of content that is hits in the layout of a hit packet, not a readout's datagram. */
export const DECODED = -1;

/** Unless one packet needs more. */
export const BLOCK_BYTES = 2 ** 19;

/** The room that a packet takes in a block. */
export const heldBytesOf = (contentBytes: number): number => 8 * HELD.size + ((contentBytes + 7) & ~7);

/** Packets in order of arrival. Threads may read those that it has while more are added. */
export class PacketBlock {
  readonly doubles: Float64Array;
  readonly words: Uint32Array;
  readonly bytes: Uint8Array;
  /** In float64s. */
  end = 0;
  /** Of all its packets. */
  firstCell = Infinity;
  lastCell = -Infinity;

  constructor(bytes: number, isShared: boolean) {
    this.words = allocateWords(bytes / 4, isShared);
    this.doubles = new Float64Array(this.words.buffer);
    this.bytes = new Uint8Array(this.words.buffer);
  }

  /** Where the next packet's content goes, in float64s. */
  get contentAt(): number {
    return this.end + HELD.size;
  }

  /** Keeps the content that has been written. Returns the index of its fields, of which the times are left to fill. */
  commit(source: number, bytes: number, hits: number): number {
    const { doubles, end: at } = this;
    this.end = at + (heldBytesOf(bytes) >>> 3);
    doubles[at + HELD.next] = this.end;
    doubles[at + HELD.source] = source;
    doubles[at + HELD.bytes] = bytes;
    doubles[at + HELD.hits] = hits;
    return at;
  }

  setCells(at: number, firstCell: number, lastCell: number): void {
    this.doubles[at + HELD.firstCell] = firstCell;
    this.doubles[at + HELD.lastCell] = lastCell;
    this.firstCell = Math.min(this.firstCell, firstCell);
    this.lastCell = Math.max(this.lastCell, lastCell);
  }

  clear(): void {
    this.end = 0;
    this.firstCell = Infinity;
    this.lastCell = -Infinity;
  }
}
