import { isUtf8 } from 'node:buffer';
import { closeSync, readSync } from 'node:fs';
import { TextDecoder } from 'node:util';
import { InputError } from '../../common/text/errors.js';
import { openInput, readHead } from './input-file.js';

/** Small enough that the strings made from a block die young. */
const BLOCK_BYTES = 32 * 1024;
export const MAX_LINE_CHARACTERS = 2 ** 20;

export interface TextBlock {
  /** Whole lines that end in "\n"; only the file's last line may lack it. */
  text: string;
  /** Of the file, up to the end of this block. */
  bytesRead: number;
}

/**
 * The encoding that a file's first bytes suggest; undefined if they are not text. Libraries do not serve here: the
 * standard sniffing needs a byte-order mark, and detectors refuse or byte-swap a UTF-16 table of numbers that has none.
 */
export function encodingOf(head: Buffer): string | undefined {
  // In UTF-16 without a byte-order mark, every other byte of Latin text is zero.
  const isZeroFrom = (start: number): boolean =>
    head.length > 3 && head.subarray(0, 16).every((byte, index) => (byte === 0) === (index % 2 === start));
  if (head[0] === 0xff && head[1] === 0xfe) return head[2] === 0 && head[3] === 0 ? undefined : 'utf-16le';
  if (isZeroFrom(1)) return 'utf-16le';
  if ((head[0] === 0xfe && head[1] === 0xff) || isZeroFrom(0)) return 'utf-16be';
  if (head.subarray(0, 256).includes(0)) return undefined;
  // The head may end inside a character.
  const lastAscii = head.findLastIndex((byte) => byte < 0x80);
  return isUtf8(head.subarray(0, lastAscii + 1)) ? 'utf-8' : 'windows-1252';
}

export const isText = (head: Buffer): boolean => encodingOf(head) !== undefined;

function decoderFor(head: Buffer, place: string, ignoreBOM = false): TextDecoder {
  const encoding = encodingOf(head);
  if (encoding) return new TextDecoder(encoding, { ignoreBOM });
  const remedy = 'Check that it is the right file; unpack it if it is compressed, or save it as UTF-8';
  throw new InputError(place, 'this is not a text file', remedy);
}

export const withPlainLineEnds = (text: string): string => text.replace(/\r\n?/g, '\n');

/** A whole file as text, with "\n" for line ends. `head` is the part that tells the encoding. */
export function decodeText(bytes: Buffer, place: string, head = bytes): string {
  return withPlainLineEnds(decoderFor(head, place).decode(bytes));
}

/** Reads a text file piece by piece, whatever its encoding and line ends. A line begins at `fromByte`. */
export function* textBlocks(path: string, fromByte = 0): Generator<TextBlock, void> {
  const decoder = decoderFor(readHead(path), path, fromByte > 0);
  const bytes = Buffer.alloc(BLOCK_BYTES);
  const { descriptor } = openInput(path);
  try {
    let unfinished = '';
    for (let bytesRead = fromByte, isLast = false; !isLast;) {
      const count = readSync(descriptor, bytes, 0, bytes.length, bytesRead);
      bytesRead += count;
      isLast = count === 0;
      const text = unfinished + decoder.decode(bytes.subarray(0, count), { stream: !isLast });
      // A "\r" at the very end may be the first half of "\r\n".
      const lastBreak = Math.max(text.lastIndexOf('\n'), text.slice(0, -1).lastIndexOf('\r'));
      const end = isLast ? text.length : lastBreak + 1;
      unfinished = text.slice(end);
      if (unfinished.length > MAX_LINE_CHARACTERS) {
        const problem = `a line is longer than ${MAX_LINE_CHARACTERS} characters`;
        throw new InputError(`${path}, byte ${bytesRead}`, problem, 'Check that this is the right file');
      }
      if (end > 0) yield { text: withPlainLineEnds(text.slice(0, end)), bytesRead };
    }
  } finally {
    closeSync(descriptor);
  }
}

/** Each line of a text file, with its place for messages. */
export function* textLines(path: string): Generator<{ text: string; place: string }, void> {
  let line = 0;
  for (const block of textBlocks(path)) {
    for (const text of block.text.replace(/\n$/, '').split('\n')) yield { text, place: `${path}, line ${++line}` };
  }
}
