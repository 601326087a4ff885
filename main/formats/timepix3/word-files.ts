import { closeSync, readSync, statSync } from 'node:fs';
import { InputError } from '../../../common/text/errors.js';
import { openInput, readHead } from '../input-file.js';
import { WORD_BYTES } from './words.js';

export const SPIDR_MAGIC = 'SPDR';
export const CHUNK_MAGIC = 'TPX3';
const CHUNK_MARK = Buffer.from(CHUNK_MAGIC).readUInt32LE();
const READ_BYTES = 2 ** 18;
const REMEDY = 'The hits before that place are used. Copy the file again if it should be longer';

/** Words of one chip that follow each other in a file. Valid until the next run is asked for. */
export interface WordRun {
  chip: number;
  /** Two for each word, the low one first. The run is those from `first` up to `end`. */
  halves: Uint32Array;
  first: number;
  end: number;
  /** Where in the file `halves` begins. */
  offset: number;
}

/** Damage ends the runs, and is added to the list. */
export type WordFile = (path: string, damage: InputError[]) => Iterable<WordRun>;

/** No text has a zero byte where these files have a length. */
export const beginsWith = (head: Buffer, magic: string): boolean =>
  head.toString('latin1', 0, magic.length) === magic && head.subarray(0, WORD_BYTES).includes(0);

const damageAt = (path: string, offset: number, problem: string): InputError =>
  new InputError(`${path}, byte ${offset}`, problem, REMEDY);

/** The whole words from `start` on. */
function* wordsOf(path: string, start: number): Generator<WordRun, void> {
  const { descriptor } = openInput(path);
  try {
    const halves = new Uint32Array(READ_BYTES / 4);
    for (let offset = start; ;) {
      const words = Math.floor(readSync(descriptor, halves, 0, READ_BYTES, offset) / WORD_BYTES);
      if (words === 0) return;
      yield { chip: 0, halves, first: 0, end: 2 * words, offset };
      offset += words * WORD_BYTES;
    }
  } finally {
    closeSync(descriptor);
  }
}

/** A SPIDR `.dat` file: a header that gives its own length, and then one chip's words. */
export const spidrWords: WordFile = function* (path, damage) {
  const head = readHead(path, WORD_BYTES);
  const headerBytes = head.length === WORD_BYTES ? head.readUInt32LE(4) : 0;
  if (headerBytes < WORD_BYTES) return void damage.push(damageAt(path, 4, 'the header has no length'));
  const { size } = statSync(path);
  if (size < headerBytes) return void damage.push(damageAt(path, size, 'the file ends within its header'));
  yield* wordsOf(path, headerBytes);
  const rest = (size - headerBytes) % WORD_BYTES;
  if (rest > 0) damage.push(damageAt(path, size - rest, 'the file ends within a word'));
};

/** A `.tpx3` file: chunks, each with a word before it that gives its chip and its length. */
export const tpx3Words: WordFile = function* (path, damage) {
  let [chip, halvesLeft, readBytes] = [0, 0, 0];
  for (const { halves, end, offset } of wordsOf(path, 0)) {
    for (let at = 0; at < end;) {
      if (halvesLeft === 0) {
        const chunkBytes = halves[at + 1] >>> 16;
        if (halves[at] !== CHUNK_MARK || chunkBytes % WORD_BYTES !== 0) {
          return void damage.push(damageAt(path, offset + 4 * at, 'no chunk begins here'));
        }
        chip = halves[at + 1] & 0xff;
        halvesLeft = chunkBytes / 4;
        at += 2;
      }
      const count = Math.min(halvesLeft, end - at);
      if (count > 0) yield { chip, halves, first: at, end: at + count, offset };
      at += count;
      halvesLeft -= count;
    }
    readBytes = offset + 4 * end;
  }
  const isCut = halvesLeft > 0 || readBytes < statSync(path).size;
  if (isCut) damage.push(damageAt(path, readBytes, 'the file ends within a chunk'));
};
