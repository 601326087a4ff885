import { serve } from '../../runtime/thread.js';
import { RECORD_BYTES, Records } from '../sources/record-store.js';
import { CsvPiece } from './csv-piece.js';
import { PlainRows, type Stretch } from './plain-rows.js';
import type { RowPlan } from './row-plan.js';

export interface PieceRequest {
  /** Threads share the process's open files. */
  descriptor: number;
  from: number;
  to: number;
  plan: RowPlan;
  /** For the records, and for their hits' own times. */
  memory: SharedArrayBuffer;
  timesNs: Float64Array;
}

/** The plain rows at the head of a piece, by their places in the file. */
export interface PieceRows extends Stretch {
  start: number;
  count: number;
}

let piece: CsvPiece | undefined;
let rows: PlainRows | undefined;

/** A thread serves one file, whose pieces are all of one size. */
const service = {
  read({ descriptor, from, to, plan, memory, timesNs }: PieceRequest): PieceRows {
    piece ??= new CsvPiece(descriptor, to - from);
    if (rows?.plan.version !== plan.version) rows = new PlainRows(plan);
    // The byte before tells whether a line begins at `from`.
    piece.load(from - 1, to);
    const start = piece.limit > 0 ? piece.lineEnd(0) : 0;
    const records = new Records(memory.byteLength / RECORD_BYTES, memory);
    const { end, lines } = rows.read(piece.bytes, start, piece.limit, records, timesNs);
    return { start: piece.offset + start, end: piece.offset + end, lines, count: records.count };
  },
};

export type PieceService = typeof service;

serve(service);
