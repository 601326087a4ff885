/** By NumPy's type codes. `<q` is a signed integer of 64 bits, of which a row can fill 53. */
const COLUMN_ARRAYS = {
  '<B': Uint8Array,
  '<H': Uint16Array,
  '<I': Uint32Array,
  '<h': Int16Array,
  '<i': Int32Array,
  '<q': BigInt64Array,
  '<f': Float32Array,
  '<d': Float64Array,
};

export type ColumnType = keyof typeof COLUMN_ARRAYS;

export interface ColumnSpec {
  name: string;
  type: ColumnType;
}

/** What a file says of where its numbers come from. */
export type Provenance = {
  /** The run or analysis, with its marks: `Run 12, SIMULATION, 4.2 % sample`. */
  source: string;
  software: string;
  /** The names that a column of plane numbers refers to. */
  planes?: string[];
};

/** Integers have no NaN, so a binary file has these where a row has no value. */
const NO_VALUE: Record<ColumnType, number> = {
  '<B': 0,
  '<H': 0,
  '<I': 0,
  '<h': -1,
  '<i': -1,
  '<q': -1,
  '<f': NaN,
  '<d': NaN,
};

/** The next rows of one column, in the column's own type. */
export class ColumnSlice {
  readonly values: InstanceType<(typeof COLUMN_ARRAYS)[ColumnType]>;
  private readonly noValue: number;

  constructor(type: ColumnType, rows: number) {
    this.values = new COLUMN_ARRAYS[type](rows);
    this.noValue = NO_VALUE[type];
  }

  set(row: number, value: number): void {
    const stored = Number.isNaN(value) ? this.noValue : value;
    if (this.values instanceof BigInt64Array) this.values[row] = BigInt(Math.trunc(stored));
    else this.values[row] = stored;
  }
}
