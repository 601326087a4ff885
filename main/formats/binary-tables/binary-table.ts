import type { InputError } from '../../../common/text/errors.js';
import type { Cells, CellType } from './cells.js';

/** A table hands over about this many rows at a time. */
export const SLICE_ROWS = 2 ** 16;

export interface BinaryColumn {
  name: string;
  type: CellType;
  /** A row holds any number of values, one for each hit. */
  isArray: boolean;
}

/** Some hits of a table. */
export interface TableSlice {
  /** One for each column that was asked for. */
  cells: Cells[];
  /** The row that holds each hit, from 0. */
  rows: Cells;
  /** How many of the table's rows have been read, these included. */
  rowsRead: number;
}

/** A layout that another program has defined. */
export interface Convention {
  /** As in `--columns`. */
  pixels: string;
  clocks: string;
  /** The columns that may hold the charge, the best first. */
  charges: string[];
}

/** Named columns in a binary file: an HDF5 table or group, or a ROOT tree. */
export interface BinaryTable {
  readonly path: string;
  /** Within its file. */
  readonly name: string;
  readonly rowCount: number;
  readonly columns: BinaryColumn[];
  /** Its other columns, each with the type that cannot be read. */
  readonly otherColumns: { name: string; type: string }[];
  /** What its layout says about its columns, where `--columns` does not. */
  readonly convention?: Convention;
  placeOf(row: number): string;
  /** Ends at the first row that cannot be read, and adds that place to `damage`. */
  slices(columns: string[], damage: InputError[]): Iterable<TableSlice> | AsyncIterable<TableSlice>;
}

/** The tables of one file. */
export interface TableFile {
  path: string;
  /** The format's word for a table, which `--columns` takes too. */
  word: 'table' | 'tree';
  tables: BinaryTable[];
  /** What else it holds, in words. */
  others: string[];
  /** Why some of its tables may be missing. */
  damage?: InputError;
  close?(): void;
}

export function rowNumbers(first: number, count: number): Float64Array {
  const rows = new Float64Array(count);
  for (let at = 0; at < count; at++) rows[at] = first + at;
  return rows;
}
