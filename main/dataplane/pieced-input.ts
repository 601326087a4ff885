import { copyWords } from './words.js';

/**
 * A batch's input that is never put together on the host: a head that the builder writes, followed by pieces of other
 * memory, such as packets in their rings. A back end that cannot gather them itself is given a joined copy.
 */
export class PiecedInput {
  /** Holds the words that the dispatch sizes are read from. */
  head = new Uint32Array(256);
  headWords = 0;
  count = 0;
  readonly memories: Uint32Array[] = [];
  readonly fromWords: number[] = [];
  readonly lengths: number[] = [];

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
