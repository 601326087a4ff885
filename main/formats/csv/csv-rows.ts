import Papa from 'papaparse';
import { InputError } from '../../../common/text/errors.js';
import { MAX_LINE_CHARACTERS, type TextBlock, textBlocks } from '../text-file.js';

/** A space stands for any run of blanks. */
export const DELIMITERS = [',', ';', '\t', '|', ' '] as const;
export type Delimiter = (typeof DELIMITERS)[number];

/** A spreadsheet's #N/A, #REF! or ##### in the first cell is a damaged row, which must not pass for a comment. */
const COMMENT_LINES = /^[ \t]*(?:#(?!N\/A|[A-Z/0]+[!?]|#{2,}[,;\t|])|\/\/).*/gm;

export interface RowBlock {
  rows: string[][];
  /** The line on which each row begins, from 1. */
  lines: number[];
  /** The last row ends the file without a line break. */
  endsOpen: boolean;
  bytesRead: number;
}

/** Removes the padding that would hide a quote from the parser, or make empty cells of blanks. */
function withoutPadding(text: string, delimiter: Delimiter): string {
  if (delimiter === ' ') return text.replace(/[ \t]+/g, ' ').replace(/^ | $/gm, '');
  return text.includes(' "') ? text.replace(new RegExp(`(^|[${delimiter}]) +"`, 'gm'), '$1"') : text;
}

function parse(text: string, delimiter: Delimiter, isComplete: boolean): Papa.ParseResult<string[]> {
  return new Papa.Parser({ delimiter, newline: '\n' }).parse(text, 0, !isComplete) as Papa.ParseResult<string[]>;
}

export function cellsOf(line: string, delimiter: Delimiter): string[] {
  return parse(withoutPadding(line, delimiter), delimiter, true).data[0] ?? [];
}

function lineBreaksIn(cells: string[]): number {
  return cells.reduce((count, cell) => (cell.includes('\n') ? count + cell.split('\n').length - 1 : count), 0);
}

function afterLines(text: string, count: number): { rest: string; skipped: number } {
  let [start, skipped] = [0, 0];
  for (; skipped < count && start < text.length; skipped++) start = text.indexOf('\n', start) + 1 || text.length;
  return { rest: text.slice(start), skipped };
}

/** The rows of a CSV file below line `headerLine`, block by block. Comments come as empty rows. */
export function* rowBlocks(
  path: string,
  delimiter: Delimiter,
  headerLine: number,
  blocks: Iterable<TextBlock> = textBlocks(path),
): Generator<RowBlock, void> {
  const badQuote = (line: number): InputError =>
    new InputError(
      `${path}, line ${line}`,
      'a quoted cell is not closed where it should end',
      'Close the quote, or copy the file again if it is truncated',
    );
  let nextLine = 1;
  let unfinished = '';
  for (const block of blocks) {
    const { rest, skipped } = afterLines(block.text, headerLine + 1 - nextLine);
    nextLine += skipped;
    const uncommented = rest.includes('#') || rest.includes('//') ? rest.replace(COMMENT_LINES, '') : rest;
    // DOS programs end a file with Ctrl-Z.
    const text =
      unfinished + withoutPadding(uncommented.endsWith('\x1a') ? uncommented.slice(0, -1) : uncommented, delimiter);
    const endsOpen = !block.text.endsWith('\n');
    const { data: rows, errors, meta } = parse(text, delimiter, endsOpen);
    const hasQuotes = text.includes('"');
    const lines = rows.map((cells) => {
      const line = nextLine;
      nextLine += hasQuotes ? 1 + lineBreaksIn(cells) : 1;
      return line;
    });
    if (errors.length > 0) throw badQuote(lines[errors[0].row ?? 0] ?? nextLine);
    // Blocks hold whole lines, so only a quoted line break leaves a row unfinished.
    unfinished = hasQuotes && !endsOpen ? text.slice(meta.cursor) : '';
    if (unfinished.length > MAX_LINE_CHARACTERS) throw badQuote(nextLine);
    yield { rows, lines, endsOpen, bytesRead: block.bytesRead };
  }
  if (unfinished !== '') throw badQuote(nextLine);
}
