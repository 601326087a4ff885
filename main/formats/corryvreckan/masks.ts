import { writeFileSync } from 'node:fs';
import { InputError } from '../../../common/text/errors.js';
import type { Plane } from '../../../common/geometry/geometry.js';
import { quoted } from '../input-file.js';
import { textLines } from '../text-file.js';

type Matrix = Pick<Plane, 'name' | 'columns' | 'rows'>;

export function readMask(path: string, matrix: Matrix): number[] {
  return parseMask(textLines(path), matrix);
}

/** The sorted pixel indices that the lines `p COLUMN ROW`, `c COLUMN` and `r ROW` of a mask file cover. */
export function parseMask(lines: Iterable<{ text: string; place: string }>, { name, columns, rows }: Matrix): number[] {
  const isMasked = new Uint8Array(columns * rows);
  for (const { text, place } of lines) {
    const line = text.replace(/#.*/, '').trim();
    if (line === '') continue;
    if (!/^(p[\s,]+\d+|c|r)[\s,]+\d+$/i.test(line)) {
      throw new InputError(place, `${quoted(line)} is not a mask`, 'Write "p COLUMN ROW", "c COLUMN" or "r ROW"');
    }
    const [kind, first, second] = line.toLowerCase().split(/[\s,]+/);
    const [column, row] = kind === 'r' ? [0, Number(first)] : [Number(first), Number(second ?? 0)];
    if (column >= columns || row >= rows) {
      const problem = `${quoted(line)} is outside the ${columns} x ${rows} pixels of ${name}`;
      throw new InputError(place, problem, 'Count from 0, and check that the mask belongs to this plane');
    }
    if (kind === 'p') isMasked[row * columns + column] = 1;
    else if (kind === 'r') isMasked.fill(1, row * columns, (row + 1) * columns);
    else for (let pixel = column; pixel < isMasked.length; pixel += columns) isMasked[pixel] = 1;
  }
  const pixels: number[] = [];
  for (let pixel = isMasked.indexOf(1); pixel >= 0; pixel = isMasked.indexOf(1, pixel + 1)) pixels.push(pixel);
  return pixels;
}

export function writeMask(path: string, { columns, maskedPixels }: Plane): void {
  writeFileSync(path, maskedPixels.map((pixel) => `p\t${pixel % columns}\t${Math.floor(pixel / columns)}\n`).join(''));
}
