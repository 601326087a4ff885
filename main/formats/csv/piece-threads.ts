import { Thread } from '../../runtime/thread.js';
import { RECORD_BYTES, Records } from '../sources/record-store.js';
import type { PieceRequest, PieceRows, PieceService } from './csv-piece.worker.js';
import type { RowPlan } from './row-plan.js';

/** A thread reads one piece while its last waits to be taken. */
const PIECES_PER_THREAD = 2;

/** Room for a piece's hits. Rows of under 8 bytes are rare, and what does not fit is read afterwards. */
export const recordsPerPiece = (pieceBytes: number): number => Math.ceil(pieceBytes / 8);

/** Reads the plain rows of the pieces ahead, in a fixed amount of memory. Pieces are taken in order. */
export class PieceThreads {
  private readonly threads: Thread<PieceService>[];
  private readonly memories: Pick<PieceRequest, 'memory' | 'timesNs'>[];
  private readonly pending = new Map<number, Promise<PieceRows>>();

  constructor(
    threadCount: number,
    private readonly file: { descriptor: number; pieceBytes: number; pieceCount: number },
    private nextPiece: number,
  ) {
    this.threads = Array.from({ length: threadCount }, () => new Thread('main/formats/csv/csv-piece.worker.js'));
    const capacity = recordsPerPiece(file.pieceBytes);
    this.memories = Array.from({ length: PIECES_PER_THREAD * threadCount }, () => ({
      memory: new SharedArrayBuffer(capacity * RECORD_BYTES),
      timesNs: new Float64Array(new SharedArrayBuffer(capacity * Float64Array.BYTES_PER_ELEMENT)),
    }));
  }

  /** The rows of this piece, if a thread was asked for them. Their records are valid until the next call. */
  async take(
    piece: number,
    plan: RowPlan,
  ): Promise<(PieceRows & { records: Records; timesNs: Float64Array }) | undefined> {
    const { threads, memories, pending } = this;
    const { descriptor, pieceBytes, pieceCount } = this.file;
    for (; pending.size < memories.length && this.nextPiece < pieceCount; this.nextPiece++) {
      const from = this.nextPiece * pieceBytes;
      const request = { descriptor, from, to: from + pieceBytes, plan, ...this.memoryOf(this.nextPiece) };
      const answer = threads[this.nextPiece % threads.length].call('read', request);
      // After an error in an earlier piece, nobody waits for this one.
      answer.catch(() => undefined);
      pending.set(this.nextPiece, answer);
    }
    const rows = await pending.get(piece);
    pending.delete(piece);
    const { memory, timesNs } = this.memoryOf(piece);
    return rows && { ...rows, timesNs, records: new Records(rows.count, memory).part(0, rows.count) };
  }

  async close(): Promise<void> {
    await Promise.all(this.threads.map((thread) => thread.terminate()));
  }

  private memoryOf(piece: number): PieceThreads['memories'][number] {
    return this.memories[piece % this.memories.length];
  }
}
