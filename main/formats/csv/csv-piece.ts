import { readSync } from 'node:fs';
import { LINE_FEED, MAX_LINE_BYTES } from './plain-rows.js';

/** Holds the whole lines that begin in one range of a file's bytes. */
export class CsvPiece {
  readonly bytes: Buffer;
  /** Where `bytes` begin in the file. */
  offset = 0;
  /** The piece's lines begin before this place in `bytes`, and each ends in a line feed. */
  limit = 0;

  constructor(
    private readonly descriptor: number,
    maxBytes: number,
  ) {
    this.bytes = Buffer.allocUnsafeSlow(maxBytes + 1 + MAX_LINE_BYTES);
  }

  load(from: number, to: number): void {
    const count = readSync(this.descriptor, this.bytes, 0, to - from + MAX_LINE_BYTES, from);
    this.offset = from;
    this.limit = Math.min(to - from, this.bytes.subarray(0, count).lastIndexOf(LINE_FEED) + 1);
  }

  /** The end of the line that holds the byte `at`, which lies before `limit`. */
  lineEnd(at: number): number {
    return this.bytes.indexOf(LINE_FEED, at) + 1;
  }
}
