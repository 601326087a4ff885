import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import type { ready } from 'h5wasm/node';
import { InputError, messageOf } from '../../../common/text/errors.js';

type Hdf5 = Awaited<typeof ready>;
type Member = NonNullable<ReturnType<Hdf5['get_dataset_metadata']>['compound_type']>['members'][number];

/** One member of a table's records. */
export interface Field {
  isInteger: boolean;
  /** Its value in the record that starts at `recordOffset`. */
  read(records: DataView, recordOffset: number): number;
}

const MAX_COMPRESSION = 1000;
const SLICE_BYTES = 2 ** 20;
const SIGNATURE = '\x89HDF\r\n\x1a\n';

export function isHdf5(head: Buffer): boolean {
  // A block of user data may come before the signature.
  return [0, 512, 1024, 2048].some((at) => head.toString('latin1', at, at + SIGNATURE.length) === SIGNATURE);
}

let library: Promise<Hdf5> | undefined;

/** Loads the WebAssembly library on first use, which spares every other command its start-up time. */
export function loadHdf5(): Promise<Hdf5> {
  return (library ??= import('h5wasm/node').then(async ({ ready }) => {
    const hdf5 = await ready;
    // By default HDF5 prints its errors and returns garbage.
    hdf5.activate_throwing_error_handler();
    // The plug-ins' own installer takes its path from a URL, and so fails in a folder with a space in its name.
    const plugins = join(dirname(createRequire(import.meta.url).resolve('h5wasm-plugins')), 'plugins');
    hdf5.insert_plugin_search_path(plugins, 0);
    return hdf5;
  }));
}

function unreadable(place: string, error: unknown): InputError {
  const trace = messageOf(error);
  const sizes = /truncated file: eof = (\d+).*stored_eof = (\d+)/.exec(trace);
  if (sizes)
    return new InputError(place, `the file is truncated: ${sizes[1]} of ${sizes[2]} bytes`, 'Copy it again in full');
  const filter = /required filter (.*) is not registered/.exec(trace);
  if (filter) return new InputError(place, `unknown compression ${filter[1]}`, 'Repack the file with Blosc or zlib');
  const deepestCause = [...trace.matchAll(/\(\): (.*)/g)].at(-1)?.[1] ?? trace;
  return new InputError(place, `the file is corrupt or truncated (${deepestCause})`, 'Copy or convert it again');
}

function integerReader({ offset, size, signed, littleEndian }: Member): Field['read'] | undefined {
  const read32 = (view: DataView, at: number): number =>
    signed ? view.getInt32(at, littleEndian) : view.getUint32(at, littleEndian);
  const [lowOffset, highOffset] = littleEndian ? [offset, offset + 4] : [offset + 4, offset];
  switch (size) {
    case 1:
      return (view, at) => (signed ? view.getInt8(at + offset) : view.getUint8(at + offset));
    case 2:
      return (view, at) =>
        signed ? view.getInt16(at + offset, littleEndian) : view.getUint16(at + offset, littleEndian);
    case 4:
      return (view, at) => read32(view, at + offset);
    case 8:
      return (view, at) => read32(view, at + highOffset) * 2 ** 32 + view.getUint32(at + lowOffset, littleEndian);
    default:
      return undefined;
  }
}

function floatReader({ offset, size, littleEndian }: Member): Field['read'] | undefined {
  if (size === 4) return (view, at) => view.getFloat32(at + offset, littleEndian);
  return size === 8 ? (view, at) => view.getFloat64(at + offset, littleEndian) : undefined;
}

/** A one-dimensional dataset of packed records or plain numbers, read in slices with the layout that the file declares. */
export class Hdf5Table {
  /** Lowered by `slices` to the rows that can be read. */
  rowCount: number;
  readonly name: string;
  readonly recordBytes: number;
  private readonly members: Member[];
  private readonly fileId: bigint;

  constructor(
    private readonly hdf5: Hdf5,
    readonly path: string,
    /** The first of these that the file has is opened. */
    ...wanted: string[]
  ) {
    try {
      this.fileId = hdf5.open(resolve(path), hdf5.H5F_ACC_RDONLY, false);
    } catch (error) {
      throw unreadable(path, error);
    }
    try {
      const names = hdf5.get_names(this.fileId, '/', false);
      const name = (this.name = wanted.find((candidate) => names.includes(candidate)) ?? wanted[0]);
      const isDataset = names.includes(name) && hdf5.get_type(this.fileId, name) === hdf5.H5G_DATASET;
      const metadata = isDataset ? hdf5.get_dataset_metadata(this.fileId, name) : undefined;
      if (metadata?.shape?.length !== 1) {
        const problem = `there is no table /${name} (the file holds ${names.join(', ') || 'nothing'})`;
        throw new InputError(path, problem, 'Give a file that has this table');
      }
      [this.rowCount, this.recordBytes] = [metadata.shape[0], metadata.size];
      this.members = metadata.compound_type?.members ?? [];
      // Chunks that were never written read as zeros, so a corrupt length would keep a reader busy for years.
      if (this.recordBytes > SLICE_BYTES || this.rowCount * this.recordBytes > MAX_COMPRESSION * statSync(path).size) {
        throw new Error(`/${name} claims ${this.rowCount} rows of ${this.recordBytes} bytes`);
      }
    } catch (error) {
      this.close();
      throw error instanceof InputError ? error : unreadable(path, error);
    }
  }

  has(fieldName: string): boolean {
    return this.members.some(({ name }) => name === fieldName);
  }

  field(fieldName: string): Field {
    const member = this.members.find(({ name }) => name === fieldName);
    const { H5T_INTEGER, H5T_FLOAT } = this.hdf5.H5T_class_t;
    const isInteger = member?.type === H5T_INTEGER.value;
    const read = isInteger ? integerReader(member) : member?.type === H5T_FLOAT.value && floatReader(member);
    if (read) return { isInteger, read };
    const problem = `/${this.name} has no numeric field ${fieldName} (its fields are ${this.members.map(({ name }) => name).join(', ')})`;
    throw new InputError(this.path, problem, 'Give a table that has it');
  }

  /** A copy of the packed records from row `first` on. */
  readRows(first: number, count: number): DataView {
    const { hdf5 } = this;
    const byteCount = count * this.recordBytes;
    const pointer = hdf5._malloc(byteCount);
    try {
      if (pointer === 0) throw new Error('records too large');
      hdf5.get_dataset_data(this.fileId, this.name, [BigInt(count)], [BigInt(first)], [1n], BigInt(pointer));
      return new DataView(hdf5.HEAPU8.slice(pointer, pointer + byteCount).buffer);
    } catch (error) {
      const place = `/${this.name} row ${first} (byte ${first * this.recordBytes} of the table)`;
      throw unreadable(`${this.path}, ${place}`, error);
    } finally {
      hdf5._free(pointer);
    }
  }

  /** All rows up to the first that cannot be read, which is added to `damage`. */
  *slices(damage: InputError[]): Generator<{ first: number; count: number; records: DataView }> {
    let rows = Math.floor(SLICE_BYTES / this.recordBytes);
    for (let first = 0; first < this.rowCount;) {
      const count = Math.min(rows, this.rowCount - first);
      let records: DataView;
      try {
        records = this.readRows(first, count);
      } catch (error) {
        rows = count >>> 1;
        if (rows > 0) continue;
        damage.push(error as InputError);
        this.rowCount = first;
        return;
      }
      yield { first, count, records };
      first += count;
    }
  }

  close(): void {
    this.hdf5.close_file(this.fileId);
  }
}
