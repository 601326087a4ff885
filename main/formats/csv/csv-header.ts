import { InputError } from '../../../common/text/errors.js';
import type { FormatOptions } from '../hit-format.js';
import { type ColumnChoices, columnChoicesFor, ROLES } from '../tables/column-choices.js';
import { matchRoles } from '../tables/column-names.js';
import { type TableLayout, tableLayout } from '../tables/table-layout.js';
import { textLines } from '../text-file.js';
import { columnsFlagFor, fileNameAmong } from '../typed-flags.js';
import { cellsOf, type Delimiter, DELIMITERS } from './csv-rows.js';

const MAX_LINES_ABOVE_HEADER = 1000;
const LINES_JUDGED = { least: 5, most: 100 };
const COMMENT_MARK = /^\s*#+ */;
const NUMBER = /^\s*[+-]?\d+([.,]\d*)?(e[+-]?\d+)?\s*$/i;
const DELIMITER_NAMES = { ',': 'commas', ';': 'semicolons', '\t': 'tabs', '|': 'bars', ' ': 'blanks' };

export interface CsvHeader extends TableLayout {
  /** The rows begin below this line. */
  line: number;
  /** Of the rows. */
  delimiter: Delimiter;
}

/** Any text is tried as CSV, and this one has turned out to be something else. */
export class NotATable extends InputError {
  constructor(path: string) {
    super(
      path,
      'this text is no table of hits, since it has no header with rows of numbers below it',
      'Check that this is the right file',
    );
  }
}

/** A line that may name the columns. */
interface Candidate {
  line: number;
  delimiter: Delimiter;
  names: string[];
}

/** NumPy writes its header as a comment. */
const namesIn = (text: string, delimiter: Delimiter): string[] =>
  cellsOf(text.replace(COMMENT_MARK, ''), delimiter).map((name) => name.trim());

const isComment = (text: string): boolean => /^\s*(#|\/\/)/.test(text);
const isWritten = (text: string): boolean => text.trim() !== '' && !isComment(text);
const mayBeData = (text: string): boolean => /\d/.test(text) && !isComment(text);

function firstLines(path: string): string[] {
  const lines: string[] = [];
  for (const { text } of textLines(path)) if (lines.push(text) === MAX_LINES_ABOVE_HEADER) break;
  return lines;
}

/** The line that names the most roles. Titles and comments may name some too, so a line that looks like neither wins. */
function namedHeader(lines: string[], choices: ColumnChoices): Candidate | undefined {
  // Any line has a third cell, so a position says nothing about which is the header.
  const byName = Object.fromEntries(ROLES.map((role) => [role, { name: choices[role]?.name }]));
  let best: (Candidate & { rank: number; column?: number }) | undefined;
  for (const [index, text] of lines.entries()) {
    if (best?.column !== undefined && mayBeData(text)) {
      if (/^\W*\d/.test(cellsOf(text, best.delimiter)[best.column] ?? '')) break;
    }
    if (!/\p{L}/u.test(text)) continue;
    for (const delimiter of DELIMITERS) {
      const names = namesIn(text, delimiter);
      const matches = matchRoles(names, byName);
      const rolesFound = ROLES.filter((role) => matches[role].length > 0).length;
      const { column, row, event, time } = matches;
      const isComplete = column.length > 0 && row.length > 0 && event.length + time.length > 0;
      const rank = (isComplete ? 100 : 0) + (isComment(text) ? 0 : 20) + (delimiter === ' ' ? 0 : 10) + rolesFound;
      if (rolesFound >= 2 && rank > (best?.rank ?? 0))
        best = { line: index + 1, delimiter, names, rank, column: isComplete ? column[0] : undefined };
    }
  }
  return best;
}

/** The first line that is mostly numbers, split at the delimiter that gives the most. */
function firstRow(lines: string[]): Candidate | undefined {
  for (const [index, text] of lines.entries()) {
    if (!mayBeData(text)) continue;
    const splits = DELIMITERS.map((delimiter) => {
      const names = namesIn(text, delimiter);
      return { line: index + 1, delimiter, names, numbers: names.filter((cell) => NUMBER.test(cell)).length };
    });
    const best = splits.reduce((one, other) => (other.numbers > one.numbers ? other : one));
    if (best.numbers > Math.max(1, best.names.filter(Boolean).length / 2)) return best;
  }
  return undefined;
}

/** Whatever its words are, a header has as many as the row below it has cells. */
function headerAbove(lines: string[], row: Candidate): Candidate | undefined {
  const index = lines.slice(0, row.line - 1).findLastIndex((text) => text.trim() !== '');
  const splits = [row.delimiter, ...DELIMITERS].map((delimiter) => ({
    line: index + 1,
    delimiter,
    names: namesIn(lines[index] ?? '', delimiter),
  }));
  return splits.find(({ names }) => names.length === row.names.length && !names.some((name) => NUMBER.test(name)));
}

/** Programs that print the header as a comment do not always use the delimiter of their rows. */
function delimiterBelow(lines: string[], { line, delimiter, names }: Candidate): Delimiter {
  const row = lines.slice(line).find(mayBeData);
  const namedCells = names.findLastIndex((name) => name !== '') + 1;
  if (row === undefined || cellsOf(row, delimiter).length >= namedCells) return delimiter;
  const fits = (other: Delimiter): boolean => cellsOf(row, other).findLastIndex(Boolean) + 1 === namedCells;
  return DELIMITERS.find(fits) ?? delimiter;
}

/** A row of hits has at least two numbers, and not many words beside them. */
function mayBeRow(text: string): boolean {
  return DELIMITERS.some((delimiter) => {
    const cells = namesIn(text, delimiter);
    const numbers = cells.filter((cell) => /^\W{0,2}\d[\d.,e+-]*\W?$/i.test(cell)).length;
    return numbers >= Math.max(2, delimiter === ' ' ? cells.length / 3 : 0);
  });
}

/** Prose and programs hold the words "row" and "event" too, and a line of numbers now and then. */
function isProse(lines: string[]): boolean {
  const judged = lines.filter(isWritten).slice(0, LINES_JUDGED.most);
  return judged.length >= LINES_JUDGED.least && 4 * judged.filter(mayBeRow).length < judged.length;
}

/** A file without a header, whose columns the user gives by position. */
function unnamedColumns(lines: string[], row: Candidate, path: string, options: FormatOptions): CsvHeader {
  const names = row.names.map((_, index) => `#${index + 1}`);
  const layout = tableLayout(names, path, options, `${path}, line ${row.line}`);
  // This is how pandas names columns that have no names.
  const isNumbering = row.names.every((cell, index) => cell === String(index));
  const line = isNumbering ? row.line : row.line - 1;
  if (lines.slice(0, line).some(isWritten))
    layout.notes.push(`${path}: the hits are taken to begin in line ${line + 1}.`);
  return { ...layout, line, delimiter: row.delimiter };
}

/** Finds the header below any titles, comments and `sep=` line; the delimiter is the one that makes it a header. */
export function readCsvHeader(path: string, options: FormatOptions): CsvHeader {
  const lines = firstLines(path);
  if (lines.every((text) => text.trim() === ''))
    throw new InputError(path, 'the file is empty', 'Check that it was written or copied in full');
  const choices = columnChoicesFor(path, options.columns);
  let header = namedHeader(lines, choices);
  if (!header) {
    const row = firstRow(lines);
    if (!row || isProse(lines.slice(row.line - 1))) throw new NotATable(path);
    header = headerAbove(lines, row);
    if (!header && choices.column?.position) return unnamedColumns(lines, row, path, options);
  }
  if (!header) {
    const flag = columnsFlagFor(fileNameAmong(options.paths, path), 'plane=1,column=2,row=3,event=4');
    const remedy = `Begin it with a line such as "plane,column,row,charge,event", or give the columns' positions, as in ${flag}`;
    throw new InputError(`${path}, line 1`, 'there is no header of a CSV of hits', remedy);
  }
  if (isProse(lines.slice(header.line))) throw new NotATable(path);
  const layout = tableLayout(header.names, path, options, `${path}, line ${header.line}`);
  const delimiter = delimiterBelow(lines, header);
  if (delimiter !== header.delimiter) {
    const [ofHeader, ofRows] = [DELIMITER_NAMES[header.delimiter], DELIMITER_NAMES[delimiter]];
    layout.notes.unshift(`${path}: the header is separated by ${ofHeader}, and the rows by ${ofRows}.`);
  }
  return { ...layout, line: header.line, delimiter };
}
