import { copyWords } from './words.js';

export const NO_WORDS: Uint32Array = new Uint32Array(0);

/** Enough for a trigger's batches. A list that grows during a run makes the next collection of garbage a long one. */
export const listWithRoom = <Item>(filler: Item, items = 16): Item[] => new Array<Item>(items).fill(filler);

/**
 * A batch's input that is never put together on the host: a head that the builder writes, followed by pieces of other
 * memory, such as packets in their rings. A back end that cannot gather them itself is given a joined copy.
 */
export class PiecedInput {
  /** Holds the words that the dispatch sizes are read from. */
  head = new Uint32Array(256);
  headWords = 0;
  count = 0;
  readonly memories = listWithRoom(NO_WORDS);
  readonly fromWords = listWithRoom(0);
  readonly lengths = listWithRoom(0);

  /** Returns the piece's number. */
  add(memory: Uint32Array, fromWord: number, words: number): number {
    const piece = this.count++;
    this.memories[piece] = memory;
    this.fromWords[piece] = fromWord;
    this.lengths[piece] = words;
    return piece;
  }

  joinInto(input: Uint32Array): void {
    copyWords(this.head, 0, input, 0, this.headWords);
    for (let piece = 0, at = this.headWords; piece < this.count; at += this.lengths[piece++]) {
      copyWords(this.memories[piece], this.fromWords[piece], input, at, this.lengths[piece]);
    }
  }
}
