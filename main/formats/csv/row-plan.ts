/** What a cell holds. */
export const [UNUSED, PLANE, COLUMN, ROW, CHARGE, CLOCK, HIT_TIME] = [0, 1, 2, 3, 4, 5, 6];

/** As in `ExactClock`. While `originBillions` is NaN, no value is plain. */
export interface ClockPlan {
  isEvent: boolean;
  exponent: number;
  factor: number;
  originBillions: number;
}

/**
 * How to read a file's plain rows, by what `CsvHitReader` has learnt from the rows so far. That only ever grows, so rows
 * that were read by an older plan stay right.
 */
export interface RowPlan {
  /** Grows with every change. */
  version: number;
  /** What each cell of a row holds. */
  cells: number[];
  delimiter: number;
  /** The decimal mark's byte, or -1 while the file has not shown it. */
  mark: number;
  /** The spellings of planes that have been met, each with its plane. */
  labels: [label: string, plane: number][];
  /** The plane of a file without a column for it. */
  filePlane: number;
  /** The columns and rows of each plane, in turn. */
  matrices: number[];
  firstColumn: number;
  firstRow: number;
  clock: ClockPlan;
  /** That column has a decimal mark of its own. */
  hitTime: ClockPlan & { mark: number };
}

/** For each state and byte the next state, or 0. At byte 0 stands the plane whose label ends there, plus 1. */
export function labelTrie(labels: RowPlan['labels']): Uint16Array {
  const encoded = labels.map(([label]) => Buffer.from(label));
  const trie = new Uint16Array(256 * (1 + Buffer.concat(encoded).length));
  let states = 1;
  encoded.forEach((bytes, index) => {
    let state = 0;
    for (const byte of bytes) state = trie[256 * state + byte] ||= states++;
    trie[256 * state] = labels[index][1] + 1;
  });
  return trie;
}
