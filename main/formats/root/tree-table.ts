import { InputError } from '../../../common/text/errors.js';
import { type BinaryTable, rowNumbers, SLICE_ROWS, type TableSlice } from '../binary-tables/binary-table.js';
import { picked } from '../binary-tables/cells.js';
import { ColumnCursor } from './column-cursor.js';
import type { Key, RootFile } from './root-file.js';
import { columnsOf, type TreeColumn } from './tree-columns.js';
import { type Tree, TreeRecord } from './tree-record.js';

/** A tree as a table whose rows are its entries. */
export class TreeTable implements BinaryTable {
  readonly path: string;
  readonly rowCount: number;
  readonly columns: TreeColumn[];
  readonly otherColumns: BinaryTable['otherColumns'];
  /** Of the objects that its branches hold. */
  readonly classNames: string[];

  private constructor(
    private readonly file: RootFile,
    readonly name: string,
    tree: Tree,
  ) {
    this.path = file.path;
    ({ columns: this.columns, otherColumns: this.otherColumns } = columnsOf(tree.branches));
    this.classNames = tree.branches.flatMap(({ element }) => element?.className ?? []);
    // A program that fills its branches one by one leaves the tree's own count at 0.
    this.rowCount = this.columns.reduce((most, { branch }) => Math.max(most, branch.entryCount), tree.entryCount);
  }

  static async open(file: RootFile, { name, position }: Key): Promise<TreeTable> {
    try {
      const { key, bytes } = await file.record(position);
      return new TreeTable(file, name, new TreeRecord(bytes, key.keyBytes).tree(key.className));
    } catch (error) {
      throw file.corrupt(`tree ${name} (byte ${position})`, error);
    }
  }

  placeOf(entry: number): string {
    return `${this.path}, tree ${this.name}, entry ${entry}`;
  }

  async *slices(names: string[], damage: InputError[]): AsyncGenerator<TableSlice> {
    const cursors = names.map(
      (name) =>
        new ColumnCursor(
          this.file,
          this.columns.find((column) => column.name === name)!,
        ),
    );
    for (let first = 0; first < this.rowCount;) {
      let [cursor] = cursors;
      let slice: TableSlice;
      try {
        for (cursor of cursors) while (cursor.end <= first) await cursor.advance();
        const { end, hits, owners } = this.nextEntries(cursors, first);
        const cells = cursors.map((next) => {
          cursor = next;
          if (!owners || cursor.column.isArray) return cursor.cells(first, end, hits);
          return picked(cursor.cells(first, end, end - first), owners);
        });
        const rows = owners ? picked(rowNumbers(first, end - first), owners) : rowNumbers(first, hits);
        slice = { cells, rows, rowsRead: end };
      } catch (error) {
        const place = `tree ${this.name}, entry ${first}, branch ${cursor.column.name} (byte ${cursor.position})`;
        return void damage.push(this.file.corrupt(place, error));
      }
      yield slice;
      first = slice.rowsRead;
    }
  }

  /** Entries that all the cursors' baskets hold. With arrays, `owners` tells each hit's entry, counted from `first`. */
  private nextEntries(cursors: ColumnCursor[], first: number): { end: number; hits: number; owners?: Uint32Array } {
    const last = Math.min(this.rowCount, first + SLICE_ROWS, ...cursors.map(({ end }) => end));
    const [leading, ...others] = cursors.filter(({ column }) => column.isArray);
    if (!leading) return { end: last, hits: last - first };
    let [end, hits] = [first, 0];
    for (; end < last && hits < SLICE_ROWS; end++) {
      const length = leading.lengthOf(end);
      const odd = others.find((other) => other.lengthOf(end) !== length);
      if (odd && end > first) break;
      if (odd) {
        const problem = `${leading.column.name} has ${length} values and ${odd.column.name} has ${odd.lengthOf(end)}`;
        throw new InputError(this.placeOf(end), problem, 'Name arrays that have one value for each hit with --columns');
      }
      hits += length;
    }
    const owners = new Uint32Array(hits);
    for (let entry = first, at = 0; entry < end; entry++)
      owners.fill(entry - first, at, (at += leading.lengthOf(entry)));
    return { end, hits, owners };
  }
}
