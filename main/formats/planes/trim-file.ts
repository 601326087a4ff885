import { InputError } from '../../../common/text/errors.js';
import { quoted } from '../input-file.js';

/** What trims must fit. */
export interface TrimTarget {
  columns: number;
  rows: number;
  maxTrim: number;
  serial: string;
}

interface Line {
  cells: string[];
  place: string;
}

const LIST_COLUMNS = [/^col(umn)?$/i, /^row$/i, /^(trim|tdac)$/i];
const SERIAL_LINE = /^[\s"]*#\s*serial\s*[:=](.*?)[\s,;"]*$/im;

function linesOf(text: string, path: string): Line[] {
  return text.split('\n').flatMap((line, index) => {
    const content = line.replace(/#.*|^sep=.$/g, '').replace(/["']/g, '');
    // One separator a line, so that "3,5" between semicolons stays one cell.
    const separator = [';', '\t', '|', ','].find((candidate) => content.includes(candidate));
    const cells = (separator ? content.split(separator) : content.trim().split(/\s+/)).map((cell) => cell.trim());
    while (cells.at(-1) === '') cells.pop();
    return cells.length > 0 ? [{ cells, place: `${path}, line ${index + 1}` }] : [];
  });
}

function wholeNumber(cell: string | undefined, what: string, max: number, place: string): number {
  // NumPy writes 3 as 3.000000000000000000e+00.
  const value = /^\+?\d+([.,]\d*)?(e[+-]?\d+)?$/i.test(cell ?? '') ? Number(cell!.replace(',', '.')) : NaN;
  if (Number.isInteger(value) && value <= max) return value;
  throw new InputError(place, `${quoted(cell ?? '')} is not a ${what}`, `Give a whole number from 0 to ${max}`);
}

function fromList(lines: Line[], indices: number[], path: string, { columns, rows, maxTrim }: TrimTarget): number[] {
  const trims = new Array<number>(columns * rows).fill(-1);
  for (const { cells, place } of lines) {
    const column = wholeNumber(cells[indices[0]], 'column', columns - 1, place);
    const row = wholeNumber(cells[indices[1]], 'row', rows - 1, place);
    if (trims[row * columns + column] >= 0) {
      throw new InputError(place, `column ${column}, row ${row} is listed twice`, 'Keep one of the two');
    }
    trims[row * columns + column] = wholeNumber(cells[indices[2]], 'trim', maxTrim, place);
  }
  const gap = trims.indexOf(-1);
  if (gap < 0) return trims;
  const problem = `column ${gap % columns}, row ${Math.floor(gap / columns)} has no trim`;
  throw new InputError(path, problem, `List all ${trims.length} pixels`);
}

function fromGrid(lines: Line[], path: string, { columns, rows, maxTrim }: TrimTarget): number[] {
  const remedy = `Give ${rows} lines of ${columns} trims, or a table under the header column,row,trim`;
  const odd = lines.find(({ cells }) => cells.length !== columns);
  if (odd) throw new InputError(odd.place, `this line has ${odd.cells.length} values`, remedy);
  if (lines.length !== rows) throw new InputError(path, `the file has ${lines.length} lines of trims`, remedy);
  return lines.flatMap(({ cells, place }) => cells.map((cell) => wholeNumber(cell, 'trim', maxTrim, place)));
}

/** One code per pixel, by row * columns + column, from a grid or from a table of column, row and trim. */
export function parseTrims(text: string, path: string, target: TrimTarget): number[] {
  const serial = SERIAL_LINE.exec(text)?.[1].trim();
  if (serial && serial !== target.serial) {
    const problem = `these trims are for sensor ${quoted(serial)}, not ${quoted(target.serial)}`;
    throw new InputError(path, problem, "Use this sensor's trims, or correct the plane's serial");
  }
  const lines = linesOf(text, path);
  const indicesIn = ({ cells }: Line): number[] =>
    LIST_COLUMNS.map((name) => cells.findIndex((cell) => name.test(cell)));
  const header = lines.slice(0, 20).findIndex((line) => !indicesIn(line).includes(-1));
  if (header < 0) return fromGrid(lines, path, target);
  return fromList(lines.slice(header + 1), indicesIn(lines[header]), path, target);
}

export function formatTrims(
  trims: readonly number[],
  { columns, serial }: Pick<TrimTarget, 'columns' | 'serial'>,
): string {
  const lines = ['# One line per row, from row 0; one trim per column.', ...(serial ? [`# serial: ${serial}`] : [])];
  for (let start = 0; start < trims.length; start += columns) lines.push(trims.slice(start, start + columns).join(' '));
  return `${lines.join('\n')}\n`;
}
