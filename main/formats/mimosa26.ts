export const MIMOSA26 = { chip: 'MIMOSA26', columns: 1152, rows: 576 } as const;

/**
 * Decodes a Mimosa26 frame's payload: the little-endian 16-bit words in `bytes` from `start` to `end`. Gives the pixels
 * of rows from `firstRow` up to `endRow`. Returns the offset of the first word that cannot be, else -1.
 */
export function decodeMimosa26Frame(
  bytes: Uint8Array,
  start: number,
  end: number,
  firstRow: number,
  endRow: number,
  sensor: number,
  sink: { hit(sensor: number, column: number, row: number): void },
): number {
  // A lone word at the end is padding.
  for (let at = start; at + 4 <= end;) {
    const rowWord = bytes[at] | (bytes[at + 1] << 8);
    const row = (rowWord >>> 4) & 0x7ff;
    const rowEnd = at + 2 + 2 * (rowWord & 0xf);
    // A frame that overflows is cut off within a row.
    if (rowEnd > end) return -1;
    if (row >= MIMOSA26.rows) return at;
    if (row >= firstRow && row < endRow) {
      for (at += 2; at < rowEnd; at += 2) {
        const columnWord = bytes[at] | (bytes[at + 1] << 8);
        const first = (columnWord >>> 2) & 0x7ff;
        const last = first + (columnWord & 3);
        if (last >= MIMOSA26.columns) return at;
        for (let column = first; column <= last; column++) sink.hit(sensor, column, row);
      }
    }
    at = rowEnd;
  }
  return -1;
}
