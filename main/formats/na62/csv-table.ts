import { InputError } from '../../../common/text/errors.js';
import { CsvNumbers } from '../csv/csv-numbers.js';
import { cellsOf, type Delimiter, DELIMITERS, rowBlocks } from '../csv/csv-rows.js';
import { quoted } from '../input-file.js';
import { BadCell } from '../tables/bad-cell.js';
import { simplified } from '../tables/column-names.js';
import { type TextBlock, textBlocks } from '../text-file.js';

const MAX_LINES_ABOVE_HEADER = 1000;
const COMMENT_MARK = /^\s*#+ */;
const MM_PER_UNIT = new Map(Object.entries({ mm: 1, cm: 10, m: 1000, um: 0.001 }));
const MAX_POSITION_MM = 100_000;

/** Spellings of a coordinate's column, after `simplified`. Without a unit it is in mm. */
export function coordinateNames(axis: 'x' | 'y'): string[] {
  const words = [axis, `hit${axis}`, `pos${axis}`, `${axis}pos`, `pmt${axis}`];
  return words.flatMap((word) => [...MM_PER_UNIT.keys(), ''].map((unit) => word + unit));
}

/** Each column's usual name, and its spellings; the first of those outranks the others. */
export type Columns<Role extends string> = Record<Role, { name: string; spellings: string[] }>;

interface Header<Role extends string> {
  line: number;
  delimiter: Delimiter;
  names: string[];
  indices: Record<Role, number>;
}

const isBlank = (cell: string): boolean => cell.trim() === '';

function* linesOf(blocks: Iterable<TextBlock>): Generator<string, void> {
  for (const { text } of blocks) yield* text.replace(/\n$/, '').split('\n');
}

/** Finds the header below any titles and comments; the delimiter is the one that makes it a header. */
function readHeader<Role extends string>(
  path: string,
  blocks: Iterable<TextBlock>,
  columns: Columns<Role>,
): Header<Role> {
  const roles = Object.keys(columns) as Role[];
  let best: { rank: number; line: number; delimiter: Delimiter; names: string[]; matches: number[][] } | undefined;
  let [line, isEmpty] = [0, true];
  for (const text of linesOf(blocks)) {
    if (++line > MAX_LINES_ABOVE_HEADER) break;
    isEmpty &&= isBlank(text);
    for (const delimiter of DELIMITERS) {
      // NumPy writes its header as a comment.
      const names = cellsOf(text.replace(COMMENT_MARK, ''), delimiter).map((name) => name.trim());
      const simple = names.map(simplified);
      const matches = roles.map((role) => {
        const { spellings } = columns[role];
        const wanted = simple.includes(spellings[0]) ? [spellings[0]] : spellings;
        return simple.flatMap((name, index) => (wanted.includes(name) ? index : []));
      });
      // Titles and comments may name the columns too, so a line that looks like neither ranks higher.
      const found = matches.filter((indices) => indices.length > 0).length;
      const rank = 4 * found + (COMMENT_MARK.test(text) ? 0 : 2) + (delimiter === ' ' ? 0 : 1);
      if (found > 0 && rank > (best?.rank ?? 0)) best = { rank, line, delimiter, names, matches };
    }
  }
  if (isEmpty) throw new InputError(path, 'the file is empty', 'Check that it was written or copied in full');
  const example = `"${roles.map((role) => columns[role].name).join(',')}"`;
  if (!best) throw new InputError(`${path}, line 1`, 'there is no header', `Begin the file with the line ${example}`);
  const { names, matches } = best;
  const place = `${path}, line ${best.line}`;
  const entries = roles.map((role, at): [Role, number] => {
    const { name } = columns[role];
    if (matches[at].length === 1) return [role, matches[at][0]];
    if (matches[at].length === 0) {
      throw new InputError(place, `the header ${quoted(names.join(','))} lacks "${name}"`, `It needs ${example}`);
    }
    const rivals = matches[at].map((index) => quoted(names[index])).join(' and ');
    throw new InputError(place, `${rivals} could each be "${name}"`, 'Rename or remove all but one');
  });
  return { ...best, indices: Object.fromEntries(entries) as Record<Role, number> };
}

/** A CSV file with named columns, as people save it. Its methods read the cells of the row in hand. */
export class CsvTable<Role extends string> {
  readonly notes: string[] = [];
  line = 0;
  private readonly header: Header<Role>;
  private readonly numbers: CsvNumbers;
  /** Of each column, as its name or a row of units says. */
  private readonly units: (string | undefined)[];
  private cells: string[] = [];
  private cellIndex = 0;

  constructor(
    private readonly path: string,
    columns: Columns<Role>,
    /** The file's contents, if they have been read already. */
    private readonly contents?: string,
  ) {
    this.header = readHeader(path, this.blocks(), columns);
    this.numbers = new CsvNumbers(this.header.delimiter);
    this.units = this.header.names.map((name) => /[xys]([mcu]?m)$/.exec(simplified(name))?.[1]);
  }

  /** `readRow` may throw a `BadCell` about the cell that it read last. */
  forEachRow(readRow: () => void): void {
    const { path, header } = this;
    const used = Object.values<number>(header.indices);
    const namedCells = header.names.findLastIndex((name) => name !== '') + 1;
    for (const { rows, lines, endsOpen } of rowBlocks(path, header.delimiter, header.line, this.blocks())) {
      // A later row may show how to take a 1.234 in an earlier one.
      for (const cells of rows) for (const index of used) this.numbers.learnFrom(cells[index] ?? '');
      rows.forEach((cells, row) => {
        [this.cells, this.line] = [cells, lines[row]];
        if (cells.every(isBlank)) return;
        if (cells.length < namedCells || !cells.slice(header.names.length).every(isBlank))
          throw this.wrongLength(namedCells);
        if (this.line === header.line + 1 && this.takeUnits(used)) return;
        this.tryRow(readRow);
        if (endsOpen && row === rows.length - 1 && used.includes(cells.length - 1)) {
          this.notes.push(`${this.place}: the last line has no line break and is taken as complete.`);
        }
      });
    }
  }

  get place(): string {
    return `${this.path}, line ${this.line}`;
  }

  text(role: Role): string {
    return this.cells[(this.cellIndex = this.header.indices[role])];
  }

  /** As JavaScript writes numbers, with all its digits. */
  digits(role: Role): string {
    return this.numbers.plain(this.text(role));
  }

  positionMm(role: Role): number {
    const value = this.numbers.number(this.text(role)) * (MM_PER_UNIT.get(this.units[this.cellIndex] ?? '') ?? 1);
    if (Math.abs(value) <= MAX_POSITION_MM) return value;
    throw new BadCell(`is more than ${MAX_POSITION_MM / 1000} m from the axis`, 'Check its unit, or remove the line');
  }

  private blocks(): Iterable<TextBlock> {
    return this.contents === undefined ? textBlocks(this.path) : [{ text: this.contents, bytesRead: 0 }];
  }

  private tryRow(readRow: () => void): void {
    const { cells, header } = this;
    try {
      readRow();
    } catch (error) {
      if (!(error instanceof BadCell)) throw error;
      // As in files that were joined end to end.
      if (header.names.every((name, index) => simplified(name) === simplified(cells[index] ?? ''))) return;
      const problem = `${header.names[this.cellIndex]} ${quoted(cells[this.cellIndex].trim())} ${error.message}`;
      throw new InputError(this.place, problem, error.remedy);
    }
  }

  /** Whether this is a row of units. They count where the header gives none, and must not contradict it. */
  private takeUnits(used: number[]): boolean {
    if (used.some((index) => /\d/.test(this.cells[index]))) return false;
    for (const index of used) {
      const unit = simplified(this.cells[index]);
      if (!MM_PER_UNIT.has(unit) || (this.units[index] ??= unit) === unit) continue;
      const problem = `the unit ${quoted(unit)} contradicts the header's ${quoted(this.header.names[index])}`;
      throw new InputError(this.place, problem, 'Correct one of the two');
    }
    this.notes.push(`${this.place}: taken as a row of units.`);
    return true;
  }

  private wrongLength(namedCells: number): InputError {
    const { cells, header } = this;
    return new InputError(
      this.place,
      `${quoted(cells.join(header.delimiter))} has ${cells.length} cells, and the header ${namedCells}`,
      cells.length < namedCells
        ? 'Complete or remove the line; if the file is truncated, copy it again'
        : 'Name every column, and put quotes around cells that hold the delimiter',
    );
  }
}
