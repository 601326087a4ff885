import { record } from '../../../trigger/layout.js';
import { allocateWords, copyWords } from './memory.js';

/**
 * The float64 fields before each packet's content. All of its hits that are in time lie from `firstCell` to `lastCell`;
 * `watermarkTicks` is what had been promised when it arrived. `next` is the index of the next packet's fields.
 */
export const HELD = record('next', 'source', 'bytes', 'hits', 'firstCell', 'lastCell', 'watermarkTicks');

/** The source of content that is hits in the layout of a hit packet, not a readout's datagram. */
export const DECODED = -1;

const FIRST_WORDS = 2 ** 14;

/** Packets in order of arrival, in one block of memory that grows, rarely, and is then reused. */
export class HeldPackets {
  doubles!: Float64Array;
  words!: Uint32Array;
  bytes!: Uint8Array;
  /** In float64s. */
  end = 0;
  hits = 0;

  constructor(private readonly isShared: boolean) {
    this.use(allocateWords(FIRST_WORDS, isShared));
  }

  /** Makes room for a packet at the end, and returns where its content goes, in float64s. */
  reserve(bytes: number): number {
    const neededWords = 2 * (this.end + HELD.size + ((bytes + 7) >>> 3));
    if (neededWords > this.words.length) {
      const { words } = this;
      this.use(allocateWords(2 ** Math.ceil(Math.log2(neededWords)), this.isShared));
      copyWords(words, 0, this.words, 0, 2 * this.end);
    }
    return this.end + HELD.size;
  }

  /** Keeps the content written since `reserve`. Returns the index of its fields, of which the times are left to fill. */
  commit(source: number, bytes: number, hits: number): number {
    const { doubles, end: at } = this;
    this.end = at + HELD.size + ((bytes + 7) >>> 3);
    this.hits += hits;
    doubles[at + HELD.next] = this.end;
    doubles[at + HELD.source] = source;
    doubles[at + HELD.bytes] = bytes;
    doubles[at + HELD.hits] = hits;
    return at;
  }

  /** Starts afresh with those of another's packets that reach as far as `cell`. */
  takeOver({ doubles, end }: HeldPackets, cell: number): void {
    this.end = this.hits = 0;
    for (let from = 0; from < end; from = doubles[from + HELD.next] | 0) {
      if (doubles[from + HELD.lastCell] < cell) continue;
      const bytes = doubles[from + HELD.bytes];
      this.reserve(bytes);
      this.doubles.set(doubles.subarray(from, doubles[from + HELD.next]), this.end);
      this.commit(doubles[from + HELD.source], bytes, doubles[from + HELD.hits]);
    }
  }

  private use(words: Uint32Array): void {
    this.words = words;
    this.doubles = new Float64Array(words.buffer);
    this.bytes = new Uint8Array(words.buffer);
  }
}
