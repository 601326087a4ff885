import { InputError } from '../../../../common/text/errors.js';
import { Thread } from '../../../runtime/thread.js';
import { RECORD_BYTES } from '../../sources/record-store.js';
import type { EventFile } from '../event-file.js';
import { type Piece, PieceDecoder, type PieceDecoding, sharedTable } from './piece-decoder.js';
import type { PieceService } from './piece.worker.js';

const WORKER = 'main/formats/eudaq/files/piece.worker.js';
/** So that a thread never waits for its next. */
const PIECES_PER_THREAD = 3;
/** Enough for most files. Memory grows where it is not. */
const BYTES_PER_PART = 256;
const BYTES_PER_HIT = 8;

type PieceMemory = Pick<Piece, 'table' | 'hitMemory'> & { input: Uint8Array };

/** Reads files piece by piece, has the pieces decoded on threads if it has any, and gives them back in order. */
export class PieceReader {
  readonly local: PieceDecoder;
  private readonly threads: Thread<PieceService>[] = [];
  /** For the decoders that have state. */
  private orderedThread: Thread<PieceService> | undefined;
  private readonly spare: PieceMemory[] = [];
  private pieceCount = 0;
  private runCount = 0;
  private isClosed = false;

  constructor(
    private readonly decoding: PieceDecoding,
    threadCount: number,
    private readonly pieceBytes: number,
    private readonly onDamage: (damage: InputError) => void,
  ) {
    this.local = new PieceDecoder(decoding);
    while (this.threads.length < threadCount) this.threads.push(this.startThread());
  }

  /** The files of one run, side by side. A piece is valid until the next is asked for. */
  async *read(files: EventFile[]): AsyncGenerator<Piece> {
    const run = this.runCount++;
    const open = new Set(files);
    const ahead: { input: Uint8Array; decoded: Promise<Piece> }[] = [];
    while (open.size > 0 || ahead.length > 0) {
      while (open.size > 0 && ahead.length <= PIECES_PER_THREAD * this.threads.length) {
        const file = [...open].reduce((a, b) => (a.offset / a.sizeBytes <= b.offset / b.sizeBytes ? a : b));
        const memory = this.spare.pop() ?? this.newMemory();
        const piece = this.nextPiece(file, run, memory);
        if (piece) ahead.push({ input: memory.input, decoded: this.decode(piece, ahead.at(-1)?.decoded) });
        else open.delete(file);
      }
      const next = ahead.shift();
      if (!next) return;
      const piece = await next.decoded;
      yield piece;
      this.spare.push({ input: next.input, table: piece.table, hitMemory: piece.hitMemory });
    }
  }

  /** Does not wait for the threads to end. */
  close(): void {
    this.isClosed = true;
    for (const thread of [...this.threads, this.orderedThread]) void thread?.terminate();
  }

  private nextPiece(file: EventFile, run: number, { input, table, hitMemory }: PieceMemory): Piece | undefined {
    const { path, offset } = file;
    try {
      const read = file.nextPiece(input);
      if (!read) return undefined;
      const bytes = read.buffer === input.buffer ? read : new Uint8Array(read);
      const nothingYet = { partCount: 0, hitCount: 0, isPending: false, remarks: [], tallies: [] };
      return { path, run, offset, bytes, table, hitMemory, ...nothingYet };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.onDamage(error);
      return undefined;
    }
  }

  private decode(piece: Piece, before: Promise<Piece> | undefined): Promise<Piece> {
    const { threads, local } = this;
    if (threads.length === 0) return Promise.resolve(local.split(piece).isPending ? local.decodePending(piece) : piece);
    const split = threads[this.pieceCount++ % threads.length].call('split', piece);
    const decoded = Promise.all([split, before]).then(([parts]) =>
      parts.isPending && !this.isClosed
        ? (this.orderedThread ??= this.startThread()).call('decodePending', parts)
        : parts,
    );
    // If the reading is given up, nobody waits for the pieces ahead.
    decoded.catch(() => {});
    return decoded;
  }

  private startThread(): Thread<PieceService> {
    const thread = new Thread<PieceService>(WORKER);
    // Its next call fails too.
    thread.call('open', this.decoding).catch(() => {});
    return thread;
  }

  private newMemory(): PieceMemory {
    const { pieceBytes } = this;
    return {
      input: new Uint8Array(new SharedArrayBuffer(pieceBytes)),
      table: sharedTable(Math.ceil(pieceBytes / BYTES_PER_PART)),
      hitMemory: new SharedArrayBuffer(RECORD_BYTES * Math.ceil(pieceBytes / BYTES_PER_HIT)),
    };
  }
}
