import { InputError } from '../../../common/text/errors.js';
import {
  type BinaryTable,
  type Convention,
  rowNumbers,
  SLICE_ROWS,
  type TableSlice,
} from '../binary-tables/binary-table.js';
import { type Cells, CellWriter } from '../binary-tables/cells.js';
import { corryvreckanConvention } from './corryvreckan-layout.js';
import type { FieldLayout } from './fields.js';
import { Hdf5Table, type RecordSlice } from './hdf5-table.js';
import type { Hdf5 } from './library.js';

/** A field of a table's records, or a dataset of plain values in a group. */
export interface StoredColumn extends FieldLayout {
  dataset: string;
  rowCount: number;
}

function cellsOf(slice: RecordSlice, first: number, count: number, column: StoredColumn): Cells {
  const { type, offset, sizeBytes, isLittleEndian, pointerOffset } = column;
  const { records, texts } = slice;
  const strideBytes = records.byteLength / slice.count;
  const start = (first - slice.first) * strideBytes + offset;
  const writer = new CellWriter(count, type!);
  if (type !== 'text') {
    writer.addNumbers(records, start, count, { type: type!, strideBytes, isLittleEndian });
    return writer.cells;
  }
  const bytes = Buffer.from(records.buffer, records.byteOffset, records.byteLength);
  for (let at = start; at < start + count * strideBytes; at += strideBytes) {
    const text =
      pointerOffset === undefined ? bytes.toString('utf8', at, at + sizeBytes) : texts.get(bytes.readUInt32LE(at))!;
    writer.add(text.split('\0', 1)[0].trimEnd());
  }
  return writer.cells;
}

/** A dataset of records, or a group whose datasets are columns. Its file is open only while rows are read. */
export class NamedColumns implements BinaryTable {
  readonly rowCount: number;
  readonly columns: BinaryTable['columns'];
  readonly otherColumns: BinaryTable['otherColumns'];

  constructor(
    private readonly hdf5: Hdf5,
    readonly path: string,
    readonly name: string,
    private readonly stored: StoredColumn[],
  ) {
    this.rowCount = stored.reduce((most, { rowCount }) => Math.max(most, rowCount), 0);
    this.columns = stored.flatMap(({ name, type }) => (type ? { name, type, isArray: false } : []));
    this.otherColumns = stored.flatMap(({ name, type }) => (type ? [] : { name, type: 'neither numbers nor text' }));
  }

  get isOfRecords(): boolean {
    return this.stored.every(({ dataset }) => `/${dataset}` === this.name);
  }

  get convention(): Convention | undefined {
    return corryvreckanConvention(this.columns.map(({ name }) => name));
  }

  has(...names: string[]): boolean {
    return names.every((name) => this.columns.some((column) => column.name === name));
  }

  placeOf(row: number): string {
    return `${this.path}, ${this.name} row ${row}`;
  }

  *slices(names: string[], damage: InputError[]): Generator<TableSlice> {
    const columns = names.map((name) => this.stored.find((column) => column.name === name)!);
    if (columns.some(({ rowCount }) => rowCount !== columns[0].rowCount)) {
      const lengths = columns.map(({ name, rowCount }) => `${name} ${rowCount}`).join(', ');
      const problem = `the datasets in ${this.name} differ in length (${lengths})`;
      throw new InputError(this.path, problem, 'Give columns that have one value for each hit');
    }
    const datasets = [...new Set(columns.map(({ dataset }) => dataset))];
    const tables: Hdf5Table[] = [];
    try {
      for (const dataset of datasets) tables.push(new Hdf5Table(this.hdf5, this.path, dataset));
      Hdf5Table.checkChunks(tables, ({ packedRows, recordBytes }) => packedRows * recordBytes);
      const streams = tables.map((table) => table.slices(damage));
      const held: RecordSlice[] = [];
      for (let first = 0, end = 0; ; first = end) {
        for (const [index, stream] of streams.entries()) {
          if (index in held && first < held[index].first + held[index].count) continue;
          const next = stream.next();
          if (next.done) return;
          held[index] = next.value;
        }
        end = Math.min(first + SLICE_ROWS, ...held.map((slice) => slice.first + slice.count));
        const cells = columns.map((column) =>
          cellsOf(held[datasets.indexOf(column.dataset)], first, end - first, column),
        );
        yield { cells, rows: rowNumbers(first, end - first), rowsRead: end };
      }
    } finally {
      for (const table of tables) table.close();
    }
  }
}
