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

const wordsIn = (text: string): string[] => text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];

/** Splits the text of a CSV file into the rows below line `headerLine`. Comments come as empty rows. */
export class RowSplitter {
  nextLine = 1;
  private unfinished = '';
  private readonly headerWords: string[];

  /** A comment that gives `names` in another order is an error. */
  constructor(
    private readonly path: string,
    private readonly delimiter: Delimiter,
    private readonly headerLine: number,
    names: string[] = [],
  ) {
    this.headerWords = wordsIn(names.join());
  }

  /** Whether the next line begins a row, and does not go on with a quoted cell. */
  get isBetweenRows(): boolean {
    return this.unfinished === '';
  }

  /** Takes whole lines. The rows above a fault are given before it is thrown, so that the first fault is the one named. */
  *split(lineText: string): Generator<RowBlock, void> {
    const { delimiter } = this;
    const { rest, skipped } = afterLines(lineText, this.headerLine + 1 - this.nextLine);
    this.nextLine += skipped;
    const hasComments = rest.includes('#') || rest.includes('//');
    const otherHeader = hasComments && [...rest.matchAll(COMMENT_LINES)].find(([line]) => this.reordersNames(line));
    if (otherHeader) {
      if (otherHeader.index > 0) yield* this.split(rest.slice(0, otherHeader.index));
      const problem = `this header has its columns in another order than the one in line ${this.headerLine}`;
      throw new InputError(`${this.path}, line ${this.nextLine}`, problem, 'Give the two parts as two files');
    }
    const uncommented = hasComments ? rest.replace(COMMENT_LINES, '') : rest;
    // DOS programs end a file with Ctrl-Z.
    const padded = uncommented.endsWith('\x1a') ? uncommented.slice(0, -1) : uncommented;
    const text = this.unfinished + withoutPadding(padded, delimiter);
    const endsOpen = !lineText.endsWith('\n');
    const { data: rows, errors, meta } = parse(text, delimiter, endsOpen);
    const hasQuotes = text.includes('"');
    if (errors.length > 0) rows.splice(errors[0].row ?? 0);
    const lines = rows.map((cells) => {
      const line = this.nextLine;
      this.nextLine += hasQuotes ? 1 + lineBreaksIn(cells) : 1;
      return line;
    });
    yield { rows, lines, endsOpen: endsOpen && errors.length === 0 };
    // Only a quoted line break leaves a row unfinished.
    this.unfinished = hasQuotes && !endsOpen ? text.slice(meta.cursor) : '';
    if (errors.length > 0 || this.unfinished.length > MAX_LINE_CHARACTERS) throw this.badQuote();
  }

  finish(): void {
    if (!this.isBetweenRows) throw this.badQuote();
  }

  /** As where files with their headers in comments were joined end to end. */
  private reordersNames(comment: string): boolean {
    const [words, named] = [wordsIn(comment), this.headerWords];
    return (
      words.length === named.length &&
      words.join() !== named.join() &&
      words.toSorted().join() === named.toSorted().join()
    );
  }

  private badQuote(): InputError {
    return new InputError(
      `${this.path}, line ${this.nextLine}`,
      'a quoted cell is not closed where it should end',
      'Close the quote, or copy the file again if it is truncated',
    );
  }
}

/** The rows of a CSV file below line `headerLine`, block by block. */
export function* rowBlocks(
  path: string,
  delimiter: Delimiter,
  headerLine: number,
  blocks: Iterable<TextBlock> = textBlocks(path),
): Generator<RowBlock, void> {
  const splitter = new RowSplitter(path, delimiter, headerLine);
  for (const { text } of blocks) yield* splitter.split(text);
  splitter.finish();
}
