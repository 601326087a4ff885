import { BadCell } from '../tables/bad-cell.js';
import { notAnIndex } from '../tables/table-rows.js';
import type { Delimiter } from './csv-rows.js';

type DecimalMark = '.' | ',';

export const NO_VALUE = /^\s*(|-|na|nan|n\/a|#n\/a|null|none)\s*$/i;
const PLAIN = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,3})?$/i;
/** 1.234 or 1,234: a fraction, or over a thousand. */
const AMBIGUOUS = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;
const GROUPED = {
  '.': /^[+-]?[1-9]\d{0,2}(?:[,\s'’]\d{3})+(?:\.\d*)?$/,
  ',': /^[+-]?[1-9]\d{0,2}(?:[.\s'’]\d{3})+(?:,\d*)?$/,
};

/** Without padding, and without the ="…" or leading apostrophe that makes a spreadsheet keep digits as text. */
export function bareCell(cell: string): string {
  const text = cell.trim();
  return text.charCodeAt(0) >= 0x30 && text.charCodeAt(0) <= 0x39
    ? text
    : text
        .replace(/^=?"(.*)"$|^'(.*?)'?$/, '$1$2')
        .replace('−', '-')
        .trim();
}

/** The value of up to 15 bare digits, as nearly every cell is; -1 for anything else. */
export function shortDigits(cell: string): number {
  if (cell.length === 0 || cell.length > 15) return -1;
  let value = 0;
  for (let at = 0; at < cell.length; at++) {
    const digit = cell.charCodeAt(at) - 0x30;
    if (digit < 0 || digit > 9) return -1;
    value = 10 * value + digit;
  }
  return value;
}

function plainUnder(mark: DecimalMark, text: string): string | undefined {
  if (mark === '.' && PLAIN.test(text)) return text;
  if (GROUPED[mark].test(text)) return text.replace(mark === '.' ? /[^\d.-]/g : /[^\d,-]/g, '').replace(',', '.');
  const pointed = text.replace(',', '.');
  return mark === ',' && !text.includes('.') && PLAIN.test(pointed) ? pointed : undefined;
}

/** Reads the numbers of one file, which all share one decimal mark. */
export class CsvNumbers {
  /** Undefined until a cell has shown it. */
  mark: DecimalMark | undefined;

  constructor(private readonly delimiter: Delimiter) {}

  /** Settles the decimal mark if `cell` is a number under only one of them. */
  learnFrom(cell: string): void {
    if (this.mark || !/[.,]/.test(cell)) return;
    const marks = (['.', ','] as const).filter((mark) => plainUnder(mark, bareCell(cell)) !== undefined);
    if (marks.length === 1) this.mark = marks[0];
  }

  /** The cell as JavaScript writes numbers, with all its digits. */
  plain(cell: string): string {
    const text = bareCell(cell);
    this.learnFrom(text);
    if (!this.mark && AMBIGUOUS.test(text)) {
      // Semicolons are what spreadsheets write where the comma is the decimal mark.
      const usual = this.delimiter === ';' ? ',' : '.';
      if (!text.includes(usual)) {
        const problem = `could be ${text.replace(',', '.')} or ${text.replace(/[.,]/, '')}`;
        throw new BadCell(
          problem,
          'Save the file with commas between cells, decimal points and no thousands separators',
        );
      }
      this.mark = usual;
    }
    const plain = plainUnder(this.mark ?? '.', text);
    if (plain !== undefined) return plain;
    if (plainUnder(this.mark === '.' ? ',' : '.', text) !== undefined) {
      throw new BadCell(
        `does not use "${this.mark}" as the decimal mark, as other cells do`,
        'Use one mark throughout',
      );
    }
    throw new BadCell(text === '' ? 'is empty' : 'is not a number', 'Correct or remove the line');
  }

  number(cell: string): number {
    const digits = shortDigits(cell);
    const value = digits >= 0 ? digits : Number(this.plain(cell));
    if (Number.isFinite(value)) return value;
    throw new BadCell('is too large', 'Correct or remove the line');
  }

  integer(cell: string): number {
    const value = this.number(cell);
    if (Number.isInteger(value)) return value;
    throw notAnIndex();
  }
}
