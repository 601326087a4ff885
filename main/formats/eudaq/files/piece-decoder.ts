import { RECORD_BYTES, Records } from '../../sources/record-store.js';
import { loadUserDecoders } from '../decoders/user-decoder.js';
import { EudaqEvent } from '../event.js';
import { type DecodingOptions, EventDecoder } from '../event-decoder.js';
import { EventPart, MARK } from '../event-part.js';
import { FieldReader } from '../fields.js';
import { type Remark, Remarks } from '../remarks.js';
import { Splitter } from '../splitter.js';
import { type TriggerCounts, TriggerTally } from '../trigger-tally.js';
import { loadPart, ROW_VALUES, storePart } from './part-table.js';

/** Whole events of a file, and what has been made of them. Its memory is shared between threads, and used again. */
export interface Piece {
  path: string;
  /** Counts the runs that are read. */
  run: number;
  offset: number;
  bytes: Uint8Array;
  /** A row for each part. */
  table: Float64Array;
  hitMemory: ArrayBufferLike;
  partCount: number;
  hitCount: number;
  /** Some parts wait for a decoder that has state. */
  isPending: boolean;
  remarks: Remark[];
  tallies: TriggerCounts[];
}

export interface PieceDecoding extends Pick<DecodingOptions, 'building' | 'planes'> {
  /** The user's scripts, by path. */
  decoders: Record<string, string>;
}

export const sharedTable = (rows: number): Float64Array =>
  new Float64Array(new SharedArrayBuffer(8 * ROW_VALUES * rows));

export const hitsIn = ({ hitMemory }: Piece): Records => new Records(hitMemory.byteLength / RECORD_BYTES, hitMemory);

/** Decodes pieces in two steps. Any thread can take the first; one must take the second, for all pieces in order. */
export class PieceDecoder {
  readonly decoder: EventDecoder;
  private readonly splitter: Splitter;
  private piece!: Piece;
  private run = 0;

  constructor({ decoders, ...options }: PieceDecoding) {
    this.decoder = new EventDecoder({ ...options, scripts: loadUserDecoders(decoders) });
    this.decoder.placeOf = ({ outerStart }) => `${this.piece.path}, event at byte ${this.piece.offset + outerStart}`;
    this.splitter = new Splitter(this.decoder.keepsWhole, (event, part) => this.take(event, part));
  }

  /** Takes its events apart, and decodes the parts whose decoders have no state. */
  split(piece: Piece): Piece {
    this.begin(piece);
    const reader = new FieldReader(piece.bytes);
    while (reader.offset < piece.bytes.length) this.splitter.split(new EudaqEvent(reader));
    return this.end();
  }

  decodePending(piece: Piece): Piece {
    const { bytes, table, partCount, run } = piece;
    if (run !== this.run) this.decoder.startRun();
    this.run = run;
    this.begin(piece);
    const part = new EventPart();
    for (let row = 0; row < partCount; row++) {
      loadPart(part, table, row);
      if (!part.has(MARK.pending)) continue;
      this.decoder.decode(new EudaqEvent(new FieldReader(bytes, part.start)), part);
      storePart(part, table, row);
    }
    return this.end();
  }

  private take(event: EudaqEvent, part: EventPart): void {
    const { piece } = this;
    if (this.decoder.hasState(event)) {
      part.marks |= MARK.pending;
      piece.isPending = true;
    } else this.decoder.decode(event, part);
    if (ROW_VALUES * piece.partCount === piece.table.length) {
      const full = piece.table;
      (piece.table = sharedTable(2 * piece.partCount)).set(full);
    }
    storePart(part, piece.table, piece.partCount++);
  }

  private begin(piece: Piece): void {
    const { decoder } = this;
    this.piece = piece;
    decoder.collector.hits = hitsIn(piece);
    decoder.collector.hits.count = piece.hitCount;
    decoder.collector.remarks = new Remarks();
    decoder.tally = new TriggerTally();
  }

  private end(): Piece {
    const { piece } = this;
    const { collector, tally } = this.decoder;
    piece.hitMemory = collector.hits.doubles.buffer;
    piece.hitCount = collector.hits.count;
    piece.remarks.push(...collector.remarks.all);
    piece.tallies.push(tally);
    return piece;
  }
}
