import type { Dataset, File, Group } from 'h5wasm/node';
import { ColumnSlice, type ColumnSpec, type Provenance } from './column-types.js';

const SLICE_ROWS = 2 ** 16;

export async function openHdf5(path: string, mode: 'r' | 'w'): Promise<File> {
  const { File, ready } = await import('h5wasm/node');
  // By default HDF5 only prints its errors.
  (await ready).activate_throwing_error_handler();
  return new File(path, mode, true);
}

/** Writes a table as an HDF5 group with one compressed dataset to a column, a slice at a time. */
export class ColumnWriter {
  private readonly group: Group;
  private readonly columns: { dataset: Dataset; slice: ColumnSlice }[];
  private written = 0;
  private held = 0;

  constructor(
    private readonly file: File,
    name: string,
    specs: readonly ColumnSpec[],
  ) {
    this.group = file.create_group(name, true);
    this.columns = specs.map(({ name, type }) => {
      const layout = { shape: [0], maxshape: [null], chunks: [SLICE_ROWS], dtype: type };
      const slice = new ColumnSlice(type, SLICE_ROWS);
      const data = slice.values.subarray(0, 0);
      const dataset = this.group.create_dataset({ name, data, ...layout, compression: 'gzip', compression_opts: 1 });
      return { dataset, slice };
    });
  }

  add(row: readonly number[]): void {
    for (let column = 0; column < row.length; column++) this.columns[column].slice.set(this.held, row[column]);
    if (++this.held === SLICE_ROWS) this.flush();
  }

  close(provenance: Provenance): void {
    try {
      for (const [key, value] of Object.entries(provenance)) this.group.create_attribute(key, value);
      if (this.held > 0) this.flush();
    } finally {
      this.file.close();
    }
  }

  private flush(): void {
    const end = this.written + this.held;
    for (const { dataset, slice } of this.columns) {
      dataset.resize([end]);
      dataset.write_slice([[this.written, end]], slice.values.subarray(0, this.held));
    }
    [this.written, this.held] = [end, 0];
  }
}
