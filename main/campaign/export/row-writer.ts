import { csvCell } from '../../../common/text/table.js';
import { ColumnWriter, openHdf5 } from '../../formats/columns/column-file.js';
import type { TableColumn } from '../../pipelines/event-table.js';
import { TextWriter } from './text-writer.js';

export interface RowWriter {
  /** NaN: no value. */
  add(row: readonly number[]): void;
  close(): void;
}

export interface RowLayout {
  /** Of the HDF5 group. */
  name: string;
  columns: TableColumn[];
  attributes: Record<string, string | string[]>;
}

/** The shortest text that reads back as the same f32. */
function f32Text(value: number): string {
  if (Number.isInteger(value)) return String(value);
  for (let digits = 6; ; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === Math.fround(value)) return String(rounded);
  }
}

/** A table of numbers too long to hold, as CSV or HDF5. */
export async function openRows(path: string, format: string, layout: RowLayout): Promise<RowWriter> {
  const { name, columns, attributes } = layout;
  if (format === 'h5') return new ColumnWriter(await openHdf5(path, 'w'), name, columns, attributes);
  const text = new TextWriter(path);
  text.add(`${columns.map((column) => csvCell(column.name)).join(',')}\n`);
  const cell = (value: number, position: number): string => {
    const { labels, type } = columns[position];
    if (!Number.isFinite(value)) return '';
    return labels?.[value] ?? (type === '<f' ? f32Text(value) : String(value));
  };
  return { add: (row) => text.add(`${row.map(cell).join(',')}\n`), close: () => text.close() };
}
