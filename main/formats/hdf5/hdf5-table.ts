import { statSync } from 'node:fs';
import { InputError } from '../../../common/text/errors.js';
import { readNumber } from '../binary-tables/cells.js';
import { type FieldLayout, fieldsOf } from './fields.js';
import { allowChunks, type Hdf5, type Metadata, openFile, readVaryingValues, unreadable } from './library.js';

export { loadHdf5 } from './library.js';

/** One member of a table's records. */
export interface Field {
  isInteger: boolean;
  /** Its value in the record that starts at `recordOffset`. */
  read(records: DataView, recordOffset: number): number;
}

export interface RecordSlice {
  first: number;
  count: number;
  records: DataView;
  /** Texts of varying length, by the pointers that stand for them in the records. */
  texts: Map<number, string>;
}

/** The file is sound as far as can be seen, but lacks the table that was asked for. */
export class MissingTable extends InputError {}

const MAX_COMPRESSION = 1000;
const MAX_CHUNK_BYTES = 2 ** 28;
const SLICE_BYTES = 2 ** 20;
/** The library needs some kB for each chunk of a read, however small. */
const MAX_CHUNKS_AT_ONCE = 1024;
const SIGNATURE = '\x89HDF\r\n\x1a\n';

export function isHdf5(head: Buffer): boolean {
  // A block of user data may come before the signature.
  return [0, 512, 1024, 2048].some((at) => head.toString('latin1', at, at + SIGNATURE.length) === SIGNATURE);
}

/** A one-dimensional dataset of packed records or plain numbers, read in slices with the layout that the file declares. */
export class Hdf5Table {
  /** Lowered by `slices` to the rows that can be read. */
  rowCount: number;
  readonly name: string;
  readonly recordBytes: number;
  readonly fields: FieldLayout[];
  /** The rows that are decompressed together; none if the dataset is not compressed. */
  readonly packedRows: number;
  private readonly chunkRows: number;
  private readonly fileId: bigint;

  constructor(
    private readonly hdf5: Hdf5,
    readonly path: string,
    /** The first of these that the file has is opened. */
    ...wanted: string[]
  ) {
    this.fileId = openFile(hdf5, path);
    try {
      const name = (this.name = wanted.find((candidate) => this.isDataset(candidate)) ?? wanted[0]);
      const metadata = this.isDataset(name) ? hdf5.get_dataset_metadata(this.fileId, name) : undefined;
      if (metadata?.shape?.length !== 1) {
        const names = hdf5.get_names(this.fileId, '/', false);
        const problem = `there is no table /${name} (the file holds ${names.join(', ') || 'nothing'})`;
        throw new MissingTable(path, problem, 'Give a file that has this table');
      }
      [this.rowCount, this.recordBytes, this.fields] = [metadata.shape[0], metadata.size, fieldsOf(metadata)];
      this.chunkRows = metadata.chunks?.[0] ?? Infinity;
      this.packedRows = metadata.chunks && hdf5.get_dataset_filters(this.fileId, name).length > 0 ? this.chunkRows : 0;
      this.checkLimits(metadata);
    } catch (error) {
      this.close();
      throw unreadable(path, error);
    }
  }

  /** For datasets that are read side by side. */
  static checkChunks(tables: Hdf5Table[], chunkBytes: (table: Hdf5Table) => number): void {
    const bytes = tables.reduce((sum, table) => sum + chunkBytes(table), 0);
    if (bytes <= MAX_CHUNK_BYTES) return;
    const names = tables.map(({ name }) => `/${name}`).join(', ');
    const problem = `the chunks of ${names} take ${Math.ceil(bytes / 2 ** 20)} MiB, and the limit is ${MAX_CHUNK_BYTES / 2 ** 20} MiB`;
    throw new InputError(tables[0].path, problem, 'Give it smaller chunks, as with h5repack -l CHUNK=65536');
  }

  has(fieldName: string): boolean {
    return this.fields.some(({ name }) => name === fieldName);
  }

  field(fieldName: string): Field {
    const { type, offset, isLittleEndian } = this.fields.find(({ name }) => name === fieldName) ?? {};
    if (type && type !== 'text') {
      return {
        isInteger: !type.startsWith('f'),
        read: (view, at) => readNumber(view, at + offset!, type, isLittleEndian!),
      };
    }
    const problem = `/${this.name} has no numeric field ${fieldName} (its fields are ${this.fields.map(({ name }) => name).join(', ')})`;
    throw new InputError(this.path, problem, 'Give a table that has it');
  }

  /** A copy of the packed records from row `first` on. Texts of varying length go into `texts`. */
  readRows(first: number, count: number, texts = new Map<number, string>()): DataView {
    const { hdf5 } = this;
    const byteCount = count * this.recordBytes;
    allowChunks(Math.max(byteCount, this.packedRows * this.recordBytes));
    const pointer = hdf5._malloc(byteCount);
    try {
      if (pointer === 0) throw new Error('records too large');
      const read = (): number =>
        hdf5.get_dataset_data(this.fileId, this.name, [BigInt(count)], [BigInt(first)], [1n], BigInt(pointer));
      if (this.fields.some(({ pointerOffset }) => pointerOffset !== undefined)) readVaryingValues(byteCount, read);
      else read();
      const records = new DataView(hdf5.HEAPU8.slice(pointer, pointer + byteCount).buffer);
      this.takeVaryingValues(records, texts);
      return records;
    } catch (error) {
      const place = `/${this.name} row ${first} (byte ${first * this.recordBytes} of the table)`;
      throw unreadable(`${this.path}, ${place}`, error);
    } finally {
      hdf5._free(pointer);
    }
  }

  /** All rows up to the first that cannot be read, which is added to `damage`. */
  *slices(damage: InputError[]): Generator<RecordSlice, void> {
    const { recordBytes } = this;
    const sliceRows = Math.min(Math.floor(SLICE_BYTES / recordBytes), MAX_CHUNKS_AT_ONCE * this.chunkRows);
    // The library forgets a chunk after each read, so compressed chunks are read whole.
    const leastRows = this.packedRows || Math.min(sliceRows, this.chunkRows);
    let rows = Math.max(1, Math.floor(sliceRows / leastRows)) * leastRows;
    for (let start = 0; start < this.rowCount;) {
      const [end, texts] = [Math.min(start + rows, this.rowCount), new Map<number, string>()];
      let block: DataView;
      try {
        block = this.readRows(start, end - start, texts);
      } catch (error) {
        if (end - start <= leastRows) {
          this.rowCount = start;
          return void damage.push(error as InputError);
        }
        rows = leastRows;
        continue;
      }
      for (let first = start; first < end; first += sliceRows) {
        const count = Math.min(sliceRows, end - first);
        yield {
          first,
          count,
          texts,
          records: new DataView(block.buffer, (first - start) * recordBytes, count * recordBytes),
        };
      }
      start = end;
    }
  }

  close(): void {
    this.hdf5.close_file(this.fileId);
  }

  private isDataset(name: string): boolean {
    return this.hdf5.get_type(this.fileId, name) === this.hdf5.H5G_DATASET;
  }

  private checkLimits({ chunks, virtual_sources: sources }: Metadata): void {
    const { name, path, rowCount, recordBytes } = this;
    // Where one of the other files is missing, the library hands over zeros.
    if (sources) throw new InputError(path, `/${name} is a virtual dataset`, 'Give the files that hold its rows');
    const fileBytes = statSync(path).size;
    const chunkBytes = (chunks?.[0] ?? 0) * recordBytes;
    if (this.packedRows > 0 || chunkBytes > fileBytes) Hdf5Table.checkChunks([this], () => chunkBytes);
    // Chunks that were never written read as zeros, so a corrupt length would keep a reader busy for years.
    if (recordBytes > SLICE_BYTES || rowCount * recordBytes > MAX_COMPRESSION * fileBytes) {
      const limits = `a record may have ${SLICE_BYTES / 2 ** 20} MiB, and a table ${MAX_COMPRESSION} times the size of its file`;
      throw new Error(`/${name} claims ${rowCount} rows of ${recordBytes} bytes; ${limits}`);
    }
  }

  /** The library allocates each value of varying length, and leaves it to the caller to free them. */
  private takeVaryingValues(records: DataView, texts: Map<number, string>): void {
    for (const { pointerOffset, type } of this.fields) {
      for (let at = pointerOffset ?? Infinity; at < records.byteLength; at += this.recordBytes) {
        const pointer = records.getUint32(at, true);
        if (type === 'text') texts.set(pointer, this.hdf5.UTF8ToString(pointer));
        this.hdf5._free(pointer);
      }
    }
  }
}
