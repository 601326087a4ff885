export type Cell = string | number | boolean | null;

export interface Table {
  columns: readonly string[];
  rows: Iterable<readonly Cell[]>;
}

export const TABLE_FORMATS = ['csv', 'json'] as const;
export type TableFormat = (typeof TABLE_FORMATS)[number];

export const columnName = (name: string, unit: string): string => (unit ? `${name} [${unit}]` : name);

/** What a spreadsheet would run, also behind blanks and in full-width characters. */
const FORMULA_START = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;
/** Where a spreadsheet that splits at semicolons or tabs would start a cell. */
const INNER_FORMULA_START = /([;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])/g;

/** Text that a spreadsheet would take for a formula gets an apostrophe in front. Numbers stay numbers. */
export function csvCell(cell: Cell): string {
  if (typeof cell !== 'string') return cell === null || (typeof cell === 'number' && !isFinite(cell)) ? '' : `${cell}`;
  const text = (FORMULA_START.test(cell) ? "'" : '') + cell.replace(INNER_FORMULA_START, "$1'");
  return /[",;\t\r\n]|^\s|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** A table piece by piece: CSV after RFC 4180, or a JSON array with one object to a line. */
export function* tableLines({ columns, rows }: Table, format: TableFormat): Generator<string> {
  if (format === 'csv') {
    yield `${columns.map(csvCell).join(',')}\n`;
    for (const row of rows) yield `${row.map(csvCell).join(',')}\n`;
    return;
  }
  let separator = '';
  yield '[';
  for (const row of rows) {
    yield `${separator}\n${JSON.stringify(Object.fromEntries(columns.map((name, at) => [name, row[at]])))}`;
    separator = ',';
  }
  yield '\n]\n';
}

export function tableText(table: Table, format: TableFormat): string {
  return [...tableLines(table, format)].join('');
}
