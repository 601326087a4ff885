import { type Calibration, COEFFICIENT_NAMES } from '../../../common/geometry/calibration.js';
import { InputError } from '../../../common/text/errors.js';
import { counted } from '../../../common/text/format.js';
import { CsvNumbers, bareCell } from '../csv/csv-numbers.js';
import { cellsOf, type Delimiter, DELIMITERS, rowBlocks } from '../csv/csv-rows.js';
import { quoted } from '../input-file.js';
import { BadCell } from '../tables/bad-cell.js';
import type { TextBlock } from '../text-file.js';
import { coefficientNamed, type Model, modelsNamedBy } from './coefficients.js';
import { type Matrix, PixelRows } from './pixel-rows.js';

const MAX_LINES_ABOVE_HEADER = 100;
const MAX_HEADER_CHARACTERS = 10_000;
const BLOCK_CHARACTERS = 2 ** 16;
const HEADER_FORMS = 'Begin it with the line "column,row,gain,offset", or "column,row,a,b,c,t" for a Timepix';
/** What programs and spreadsheets write for a fit that failed. */
const NO_NUMBER = /^([-+]?(nan|inf|infinity)|na|n\/a|null|none|#[A-Z/0]+[!?]?|-|)$/i;
const UNIT = /[([].*/;
const OTHER_UNIT = /(?<![a-z])(m?V|ke|k?eV|fC)(?![a-z])/i;

interface Header {
  line: number;
  delimiter: Delimiter;
  cells: string[];
  /** In small letters, and without units. */
  names: string[];
}

const nameOf = (cell: string): string =>
  bareCell(cell).replace(UNIT, '').trim().toLowerCase().replace(/^col$/, 'column');

/** A synonym is passed over beside the name that it stands for, and beside all of Timepix's coefficients. */
function namesOf(cells: string[]): string[] {
  const names = cells.map(nameOf);
  if (modelsNamedBy(names).includes('surrogate')) return names;
  return names.map((name) => (names.includes(coefficientNamed(name)) ? name : coefficientNamed(name)));
}

/** NumPy writes its header as a comment. A title may hold the same words, so the last such line above the numbers counts. */
function findHeader(lines: string[], path: string): Header {
  let header: Header | undefined;
  for (const [index, text] of lines.entries()) {
    if (header && /^\W*\d/.test(text) && !/^\s*#/.test(text)) break;
    const splits = DELIMITERS.map((delimiter) => {
      const cells = cellsOf(text.slice(0, MAX_HEADER_CHARACTERS).replace(/^\s*#+ */, ''), delimiter);
      // Between blanks, a unit is a cell of its own, which belongs to the name before it.
      for (let at = cells.length - 1; delimiter === ' ' && at > 0; at--)
        if (/^[([]/.test(cells[at])) cells.splice(at - 1, 2, `${cells[at - 1]} ${cells[at]}`);
      return { line: index + 1, delimiter, cells, names: namesOf(cells) };
    });
    header = splits.find(({ names }) => names.includes('column') && names.includes('row')) ?? header;
  }
  if (!header) throw new InputError(path, 'there is no header that names column, row and coefficients', HEADER_FORMS);
  const firstRow = lines.slice(header.line).find((text) => /^[^#]*\d/.test(text)) ?? '';
  const isSplit = (delimiter: Delimiter): boolean => cellsOf(firstRow, delimiter).length >= 3;
  // A header that is a comment need not have the rows' delimiter.
  return { ...header, delimiter: [header.delimiter, ...DELIMITERS].find(isSplit) ?? header.delimiter };
}

function modelOf({ line, cells, names }: Header, path: string, notes: string[]): Model {
  const place = `${path}, line ${line}`;
  const models = modelsNamedBy(names);
  if (models.length !== 1) {
    const problem = `the header names the coefficients of ${models.length === 0 ? 'no calibration' : 'two calibrations'}`;
    throw new InputError(place, problem, HEADER_FORMS);
  }
  const used = ['column', 'row', ...COEFFICIENT_NAMES[models[0]]];
  const twice = used.find((name) => names.indexOf(name) !== names.lastIndexOf(name));
  if (twice) throw new InputError(place, `two columns are named ${twice}`, 'Rename or remove one of the two');
  const foreign = cells.find((cell, at) => used.includes(names[at]) && OTHER_UNIT.test(UNIT.exec(cell)?.[0] ?? ''));
  if (foreign) throw new InputError(place, `${quoted(foreign)} is not for electrons`, 'Convert the coefficients');
  const unused = cells.filter((_, at) => names[at] !== '' && !used.includes(names[at]));
  if (unused.length > 0) notes.push(`${place}: ${quoted(unused.join(', '))} is passed over.`);
  return models[0];
}

function* blocksOf(text: string): Generator<TextBlock, void> {
  for (let start = 0; start < text.length;) {
    const end = text.indexOf('\n', start + BLOCK_CHARACTERS) + 1 || text.length;
    yield { text: text.slice(start, end), bytesRead: end };
    start = end;
  }
}

/** A table with a line for each pixel, under a header that names column, row and the coefficients. */
export function parseCalibrationTable(text: string, path: string, matrix: Matrix, notes: string[]): Calibration {
  const header = findHeader(text.split('\n', MAX_LINES_ABOVE_HEADER), path);
  const { names, delimiter } = header;
  const model = modelOf(header, path, notes);
  const [columnAt, rowAt] = [names.indexOf('column'), names.indexOf('row')];
  const places = COEFFICIENT_NAMES[model].map((name) => names.indexOf(name));
  const cellsNeeded = Math.max(columnAt, rowAt, ...places) + 1;
  const numbers = new CsvNumbers(delimiter);
  const pixels = new PixelRows(model, matrix, path);

  function add(cells: string[], line: number): void {
    if (cells.length < cellsNeeded || cells.slice(names.length).some((cell) => cell.trim() !== '')) {
      const problem = `this line has ${counted(cells.length, 'cell')}, and the header has ${names.length}`;
      throw new InputError(`${path}, line ${line}`, problem, 'Correct it, or copy the file again if it is cut short');
    }
    let at = columnAt;
    try {
      const [column, row] = [numbers.integer(cells[at]), numbers.integer(cells[(at = rowAt)])];
      const valueAt = (place: number): number =>
        NO_NUMBER.test(bareCell(cells[(at = place)])) ? NaN : numbers.number(cells[place]);
      const coefficients = places.map((place) => (place < 0 ? 0 : valueAt(place)));
      pixels.add(column, row, coefficients, line);
    } catch (error) {
      if (!(error instanceof BadCell)) throw error;
      throw new InputError(`${path}, line ${line}`, `${names[at]} ${quoted(cells[at])} ${error.message}`, error.remedy);
    }
  }

  for (const { rows, lines } of rowBlocks(path, delimiter, header.line, blocksOf(text))) {
    // A later row may show how to take a 1.234 in an earlier one.
    if (!numbers.mark) for (const cells of rows) for (const place of places) numbers.learnFrom(cells[place] ?? '');
    for (const [index, cells] of rows.entries()) {
      const isRepeatedHeader = cells[columnAt] === header.cells[columnAt];
      if (!isRepeatedHeader && cells.some((cell) => cell.trim() !== '')) add(cells, lines[index]);
    }
  }
  return pixels.finish(notes);
}
