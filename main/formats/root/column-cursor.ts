import { type Cells, CellWriter, NUMBER_BYTES } from '../binary-tables/cells.js';
import { type Basket, readBasket } from './basket.js';
import { ByteReader } from './byte-reader.js';
import type { RootFile } from './root-file.js';
import { type TreeColumn, VECTOR_HEADER_BYTES } from './tree-columns.js';

const MAX_ENTRY_VALUES = 2 ** 22;

/** Goes through the entries of one column, and holds one basket at a time. */
export class ColumnCursor {
  /** Of the basket, in the file. */
  position = 0;
  /** The entry after the basket's last. */
  end = 0;
  private first = 0;
  private basketsRead = 0;
  private readonly visited = new Set<number>();
  private basket!: Basket;
  private view!: DataView;
  /** For arrays and text: how many elements the arrays of each entry have. */
  private lengths: Uint32Array | undefined;

  constructor(
    private readonly file: RootFile,
    readonly column: TreeColumn,
  ) {}

  /** Reads and checks the next basket. */
  async advance(): Promise<void> {
    const { baskets } = this.column.branch;
    const index = this.basketsRead++;
    const stored = baskets.at(index);
    if (!stored) throw new Error('the branch has fewer entries than its tree');
    this.position = stored.position;
    if (stored.position > 0 && this.visited.has(stored.position)) throw new Error('a basket is listed twice');
    this.visited.add(stored.position);
    const basket = stored.position === 0 ? stored.embedded : await readBasket(this.file, stored.position);
    if (!basket || stored.firstEntry !== this.end) throw new Error('a basket is missing');
    const { data, entryCount } = (this.basket = basket);
    const nextFirst = baskets.at(index + 1)?.firstEntry ?? this.end + entryCount;
    if (nextFirst !== this.end + entryCount) throw new Error('a basket has the wrong number of entries');
    this.view = new DataView(data.buffer, data.byteOffset, data.length);
    this.lengths = this.checkedLengths();
    [this.first, this.end] = [this.end, nextFirst];
  }

  /** How many values an entry of the basket has. */
  lengthOf(entry: number): number {
    return this.column.isArray ? this.lengths![entry - this.first] : 1;
  }

  /** The `count` values of the entries from `first` up to `end`, which lie in the basket. */
  cells(first: number, end: number, count: number): Cells {
    const { type, before, entry: extent } = this.column;
    const writer = new CellWriter(count, type);
    const { view, lengths, basket } = this;
    if (type !== 'text' && !lengths) {
      const start = (first - this.first) * extent.fixedBytes + before.fixedBytes;
      writer.addNumbers(view, start, count, { type, strideBytes: extent.fixedBytes, isLittleEndian: false });
      return writer.cells;
    }
    const layout = type !== 'text' && { type, strideBytes: NUMBER_BYTES[type], isLittleEndian: false };
    for (let entry = first; entry < end; entry++) {
      const index = entry - this.first;
      const start = basket.starts![index] + before.fixedBytes + lengths![index] * before.elementBytes;
      if (layout) {
        writer.addNumbers(view, start, this.lengthOf(entry), layout);
      } else {
        const reader = new ByteReader(basket.data, start);
        for (let left = this.lengthOf(entry); left > 0; left--) writer.add(reader.text());
      }
    }
    return writer.cells;
  }

  private checkedLengths(): Uint32Array | undefined {
    const { entryCount, data, starts } = this.basket;
    const { type, isVector, entry } = this.column;
    const isFixed = type !== 'text' && entry.elementBytes === 0;
    if (isFixed ? data.length !== entryCount * entry.fixedBytes : !starts)
      throw new Error('a basket has the wrong length');
    if (isFixed) return undefined;
    return new Uint32Array(entryCount).map((_, index) => {
      const [start, end] = [starts![index], starts![index + 1] ?? data.length];
      const bytes = end - start - entry.fixedBytes;
      if (start < 0 || bytes < 0 || end > data.length) throw new Error('an entry lies outside its basket');
      const declared = isVector ? data.readUInt32BE(start + VECTOR_HEADER_BYTES - 4) : undefined;
      const length = type === 'text' ? Math.min(bytes, declared ?? 1) : bytes / entry.elementBytes;
      if (!Number.isInteger(length) || length !== (declared ?? length))
        throw new Error('an entry has the wrong length');
      if (length > MAX_ENTRY_VALUES) throw new Error(`an entry has more than the limit of ${MAX_ENTRY_VALUES} values`);
      return length;
    });
  }
}
