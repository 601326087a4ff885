import { closeSync, writeFileSync } from 'node:fs';
import type { Plane } from '../../../common/geometry/geometry.js';
import { InputError } from '../../../common/text/errors.js';
import { counted } from '../../../common/text/format.js';
import { openInput, quoted, readHead } from '../input-file.js';
import { decodeText, isText, textLines } from '../text-file.js';

type Matrix = Pick<Plane, 'name' | 'columns' | 'rows'>;
type Lines = Iterable<{ text: string; place: string }>;
type Oddity = 'unreadable' | 'outside' | 'commented';
type OnOddity = (oddity: Oddity, text: string, place: string) => void;

const MAX_MASK_MB = 64;

interface MaskEntry {
  kind: string;
  numbers: number[];
  place: string;
}

const entryText = ({ kind, numbers }: MaskEntry): string => [kind, ...numbers].join(' ');

/** Corryvreckan reads word by word, so entries may share a line or run over two. */
function* entriesIn(lines: Lines, onOddity: OnOddity): Generator<MaskEntry, void> {
  let entry: MaskEntry | undefined;
  const dropUnfinished = (): void => {
    if (entry) onOddity('unreadable', entryText(entry), entry.place);
    entry = undefined;
  };
  for (const { text, place } of lines) {
    const commentAt = text.includes('#') ? text.indexOf('#') : text.length;
    if (/\s[pcr]\s+\d/.test(text.slice(commentAt))) onOddity('commented', text.trim(), place);
    let hasStrayWords = false;
    for (const word of text.slice(0, commentAt).match(/[^\s,]+/g) ?? []) {
      if (/^[pcr]$/i.test(word)) {
        dropUnfinished();
        entry = { kind: word.toLowerCase(), numbers: [], place };
      } else if (entry && /^[+-]?\d+(\.0*)?$/.test(word)) {
        if (entry.numbers.push(Number(word)) < (entry.kind === 'p' ? 2 : 1)) continue;
        yield entry;
        entry = undefined;
      } else {
        if (entry?.place !== place) dropUnfinished();
        [entry, hasStrayWords] = [undefined, true];
      }
    }
    if (hasStrayWords) onOddity('unreadable', text.trim(), place);
  }
  dropUnfinished();
}

function pixelsIn(lines: Lines, { columns, rows }: Matrix, onOddity: OnOddity): number[] {
  const isMasked = new Uint8Array(columns * rows);
  const [wholeColumns, wholeRows] = [new Set<number>(), new Set<number>()];
  for (const entry of entriesIn(lines, onOddity)) {
    const [column, row = 0] = entry.kind === 'r' ? [0, ...entry.numbers] : entry.numbers;
    if (column < 0 || row < 0 || column >= columns || row >= rows) onOddity('outside', entryText(entry), entry.place);
    else if (entry.kind === 'c') wholeColumns.add(column);
    else if (entry.kind === 'r') wholeRows.add(row);
    else isMasked[row * columns + column] = 1;
  }
  for (const row of wholeRows) isMasked.fill(1, row * columns, (row + 1) * columns);
  for (const column of wholeColumns)
    for (let pixel = column; pixel < isMasked.length; pixel += columns) isMasked[pixel] = 1;
  const pixels: number[] = [];
  for (let pixel = isMasked.indexOf(1); pixel >= 0; pixel = isMasked.indexOf(1, pixel + 1)) pixels.push(pixel);
  return pixels;
}

/**
 * The sorted pixel indices that the entries `p COLUMN ROW`, `c COLUMN` and `r ROW` of a mask file cover. What
 * Corryvreckan only warns about is added to `notes`.
 */
export function parseMask(lines: Lines, matrix: Matrix, notes: string[]): number[] {
  const found = new Map<Oddity, { first: string; count: number }>();
  const pixels = pixelsIn(lines, matrix, (oddity, text, place) => {
    const { first = `${place}: ${quoted(text)}`, count = 0 } = found.get(oddity) ?? {};
    found.set(oddity, { first, count: count + 1 });
  });
  const outcomes = {
    unreadable: 'is passed over as far as it is not "p COLUMN ROW", "c COLUMN" or "r ROW"',
    outside: `is outside the ${matrix.columns} x ${matrix.rows} pixels of ${matrix.name}, and is passed over`,
    commented: 'is taken as a comment, though Corryvreckan would mask what it names',
  };
  for (const [oddity, { first, count }] of found) {
    notes.push(`${first} ${outcomes[oddity]}${count > 1 ? ` (and ${count - 1} more like it)` : ''}.`);
  }
  return pixels;
}

export function readMask(path: string, matrix: Matrix, notes: string[]): number[] {
  const { descriptor, sizeBytes } = openInput(path);
  closeSync(descriptor);
  if (sizeBytes <= MAX_MASK_MB * 1e6) return parseMask(textLines(path), matrix, notes);
  throw new InputError(path, `a mask file has at most ${MAX_MASK_MB} MB`, 'Check that this is the right file');
}

/** The entries of each kind, and the lines with something else. */
function countEntries(lines: Lines): Record<string, number> {
  const counts: Record<string, number> = { p: 0, c: 0, r: 0, unreadable: 0 };
  for (const { kind } of entriesIn(lines, (oddity) => (counts.unreadable += Number(oddity === 'unreadable'))))
    counts[kind]++;
  return counts;
}

/** Whether it begins mostly with the entries of a mask. */
export function isMaskFile(path: string): boolean {
  const head = readHead(path, 2 ** 16);
  if (!isText(head)) return false;
  const lines = decodeText(head, path).split('\n');
  const { p, c, r, unreadable } = countEntries(lines.map((text) => ({ text, place: path })));
  return p + c + r > unreadable;
}

/** What a mask file lists, for which no matrix is needed. */
export function maskNotes(path: string): string[] {
  const { p, c, r, unreadable } = countEntries(textLines(path));
  const entries = `It lists ${counted(p, 'pixel')}, ${counted(c, 'column')} and ${counted(r, 'row')}.`;
  return unreadable > 0 ? [entries, `Other text is passed over in ${counted(unreadable, 'place')}.`] : [entries];
}

export function writeMask(path: string, { columns, maskedPixels }: Plane): void {
  writeFileSync(path, maskedPixels.map((pixel) => `p\t${pixel % columns}\t${Math.floor(pixel / columns)}\n`).join(''));
}
