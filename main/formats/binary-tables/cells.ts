export const NUMBER_BYTES = { i8: 1, u8: 1, i16: 2, u16: 2, i32: 4, u32: 4, i64: 8, u64: 8, f32: 4, f64: 8 } as const;
export type NumberType = keyof typeof NUMBER_BYTES;
export type CellType = NumberType | 'text';

/** Where numbers lie in a block of bytes. */
export interface NumberLayout {
  type: NumberType;
  strideBytes: number;
  isLittleEndian: boolean;
}

/** A 64-bit integer gives the nearest float64. */
export function readNumber(bytes: DataView, at: number, type: NumberType, isLittleEndian: boolean): number {
  switch (type) {
    case 'i8':
      return bytes.getInt8(at);
    case 'u8':
      return bytes.getUint8(at);
    case 'i16':
      return bytes.getInt16(at, isLittleEndian);
    case 'u16':
      return bytes.getUint16(at, isLittleEndian);
    case 'i32':
      return bytes.getInt32(at, isLittleEndian);
    case 'u32':
      return bytes.getUint32(at, isLittleEndian);
    case 'i64':
    case 'u64': {
      const high = bytes.getInt32(isLittleEndian ? at + 4 : at, isLittleEndian);
      return (
        (type === 'i64' ? high : high >>> 0) * 2 ** 32 + bytes.getUint32(isLittleEndian ? at : at + 4, isLittleEndian)
      );
    }
    case 'f32':
      return bytes.getFloat32(at, isLittleEndian);
    case 'f64':
      return bytes.getFloat64(at, isLittleEndian);
  }
}

/** One column's values for some hits. An integer that is too large for a float64 is a bigint. */
export type Cells = Float64Array | (number | bigint | string)[];

/** Collects as many cells as it was made for. */
export class CellWriter {
  cells: Cells;
  private count = 0;

  constructor(capacity: number, type: CellType) {
    this.cells = type === 'text' ? [] : new Float64Array(capacity);
  }

  addNumbers(bytes: DataView, start: number, count: number, { type, strideBytes, isLittleEndian }: NumberLayout): void {
    const isWide = type === 'i64' || type === 'u64';
    for (let at = start, end = this.count + count; this.count < end; at += strideBytes) {
      const value = readNumber(bytes, at, type, isLittleEndian);
      if (!isWide || Math.abs(value) <= Number.MAX_SAFE_INTEGER) this.cells[this.count++] = value;
      else this.add(type === 'i64' ? bytes.getBigInt64(at, isLittleEndian) : bytes.getBigUint64(at, isLittleEndian));
    }
  }

  add(cell: bigint | string): void {
    if (!Array.isArray(this.cells)) this.cells = Array.from(this.cells.subarray(0, this.count));
    this.cells[this.count++] = cell;
  }
}

/** The cells at these positions, which may repeat. */
export function picked(cells: Cells, positions: Uint32Array): Cells {
  if (Array.isArray(cells)) return Array.from(positions, (position) => cells[position]);
  const values = new Float64Array(positions.length);
  for (let at = 0; at < positions.length; at++) values[at] = cells[positions[at]];
  return values;
}
