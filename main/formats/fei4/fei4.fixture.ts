/** An FE-I4's words, as its manual lays them out. Pixels count from 1. */
export const dataRecord = (column: number, row: number, code: number, codeAbove = 15) =>
  (column << 17) | (row << 8) | (code << 4) | codeAbove;

/** `counters` has the bunch crossing in its low bits, and the trigger above. */
export const dataHeader = (counters: number) => 0xe9_0000 | counters;

export const SERVICE_RECORD = 0xef_3801;
