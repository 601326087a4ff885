import { HIT } from '../layout.js';

const FIRST_CAPACITY = 2 ** 12;

/** A copy of some sorted hits, as plain data. */
export type HitRun = Pick<TimedHits, 'cells' | 'words'>;

/** Hit records, each with the time cell that it lies in. The arrays grow, rarely, and are then reused. */
export class TimedHits {
  length = 0;
  cells = new Float64Array(FIRST_CAPACITY);
  /** `HIT` records, with the low 32 bits of the absolute time. */
  words = new Uint32Array(HIT.size * FIRST_CAPACITY);

  makeRoom(moreHits: number): void {
    if (this.length + moreHits <= this.cells.length) return;
    const { cells, words } = this;
    this.cells = new Float64Array(2 * (this.length + moreHits));
    this.words = new Uint32Array(HIT.size * this.cells.length);
    this.cells.set(cells);
    this.words.set(words);
  }

  slice(first: number, end: number): HitRun {
    return { cells: this.cells.slice(first, end), words: this.words.slice(HIT.size * first, HIT.size * end) };
  }

  /** Like `slice`, without a copy. */
  view(first: number, end: number): HitRun {
    return { cells: this.cells.subarray(first, end), words: this.words.subarray(HIT.size * first, HIT.size * end) };
  }

  append({ cells, words }: HitRun): void {
    this.makeRoom(cells.length);
    this.cells.set(cells, this.length);
    this.words.set(words, HIT.size * this.length);
    this.length += cells.length;
  }

  swapWith(other: TimedHits): void {
    const { length, cells, words } = other;
    other.length = this.length;
    other.cells = this.cells;
    other.words = this.words;
    this.length = length;
    this.cells = cells;
    this.words = words;
  }

  dropFirst(hits: number): void {
    this.cells.copyWithin(0, hits, this.length);
    this.words.copyWithin(0, HIT.size * hits, HIT.size * this.length);
    this.length -= hits;
  }
}
