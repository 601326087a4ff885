import { closeSync } from 'node:fs';
import { TextDecoder } from 'node:util';
import { InputError } from '../../../common/text/errors.js';
import { openInput, readHead } from '../input-file.js';
import { Records } from '../sources/record-store.js';
import type { HitTable } from '../tables/hit-table.js';
import { encodingOf, textBlocks, withPlainLineEnds } from '../text-file.js';
import type { CsvHeader } from './csv-header.js';
import { CsvHitReader } from './csv-hit-reader.js';
import { CsvPiece } from './csv-piece.js';
import { rowBlocks, RowSplitter } from './csv-rows.js';
import { PieceThreads, recordsPerPiece } from './piece-threads.js';
import { MAX_LINE_BYTES, PlainRows } from './plain-rows.js';
import { RowPlanner } from './row-planner.js';

const PIECE_BYTES = 2 ** 20;
/** A thread takes as long to start as so many pieces take to read. */
const PIECES_PER_START = 16;
/** With fewer plain rows than this between the others, changing readers costs more than it saves. */
const ROWS_WORTH_A_CHANGE = 8;

/** Reads one file: plain rows from its bytes, and every other line as text. */
export class CsvFile {
  private readonly reader: CsvHitReader;
  private readonly splitter: RowSplitter;
  private readonly encoding: string;
  private rows: PlainRows | undefined;
  /** In the file, of the first line that has not been read. */
  private position = 0;
  /** How far to read as text, once a line is not plain. */
  private textBytes = 1;

  /** With a `pieceBytes` of 0, all is read as text. The hits do not depend on it. */
  constructor(
    private readonly table: HitTable,
    private readonly header: CsvHeader,
    private readonly pieceBytes = PIECE_BYTES,
  ) {
    this.encoding = encodingOf(readHead(table.path))!;
    this.reader = new CsvHitReader(table, header, new RowPlanner(table, header, this.encoding));
    this.splitter = new RowSplitter(table.path, header.delimiter, header.line, header.names);
  }

  async read(pause: (bytesRead: number) => Promise<void>): Promise<void> {
    this.learnDecimalMark();
    if (this.pieceBytes > 0 && !this.encoding.startsWith('utf-16')) await this.readPieces(pause);
    // What is left begins with a line that has no line feed, or a very long one.
    for (const { text, bytesRead } of textBlocks(this.table.path, this.position)) {
      this.readText(text);
      await pause(bytesRead);
    }
    this.splitter.finish();
    this.reader.finish();
  }

  /** A later row may show how to take a 1.234 in an earlier one. */
  private learnDecimalMark(): void {
    try {
      for (const { rows } of rowBlocks(this.table.path, this.header.delimiter, this.header.line))
        if (this.reader.learnFrom(rows)) return;
    } catch (error) {
      // It is met again in its turn.
      if (!(error instanceof InputError)) throw error;
    }
  }

  private async readPieces(pause: (bytesRead: number) => Promise<void>): Promise<void> {
    const { pieceBytes, table } = this;
    const { descriptor, sizeBytes } = openInput(table.path);
    const pieceCount = Math.ceil(sizeBytes / pieceBytes);
    const threadCount = Math.min(table.reading.threads, Math.floor(pieceCount / (2 * PIECES_PER_START)));
    const piece = new CsvPiece(descriptor, pieceBytes);
    const records = new Records(recordsPerPiece(Math.min(pieceBytes, sizeBytes)));
    const timesNs = new Float64Array(records.capacity);
    let threads: PieceThreads | undefined;
    try {
      for (let index = 0; index < pieceCount; index++) {
        await pause(this.position);
        const plan = this.reader.plan();
        // This thread reads on while the others start.
        if (plan && threadCount > 0)
          threads ??= new PieceThreads(threadCount, { descriptor, pieceBytes, pieceCount }, index + PIECES_PER_START);
        const ahead = plan && (await threads?.take(index, plan));
        if (ahead?.start === this.position && this.splitter.isBetweenRows)
          this.takePlain(ahead.records, ahead.timesNs, ahead.end, ahead.lines);
        const end = Math.min(sizeBytes, (index + 1) * pieceBytes);
        if (this.position < end) {
          piece.load(this.position, end);
          this.readPiece(piece, records, timesNs);
          if (this.position < end) return;
        }
      }
    } finally {
      await threads?.close();
      closeSync(descriptor);
    }
  }

  private readPiece(piece: CsvPiece, records: Records, timesNs: Float64Array): void {
    const { bytes, offset, limit } = piece;
    // A byte-order mark is one only at the beginning of the file.
    const decoders = [false, true].map((ignoreBOM) => new TextDecoder(this.encoding, { ignoreBOM }));
    while (this.position - offset < limit) {
      const plan = this.splitter.isBetweenRows ? this.reader.plan() : undefined;
      records.count = 0;
      if (plan) {
        if (this.rows?.plan !== plan) this.rows = new PlainRows(plan);
        const { end, lines } = this.rows.read(bytes, this.position - offset, limit, records, timesNs);
        this.takePlain(records, timesNs, offset + end, lines);
      }
      const start = this.position - offset;
      if (start >= limit) return;
      let end = start;
      this.textBytes = records.count < ROWS_WORTH_A_CHANGE ? Math.min(MAX_LINE_BYTES, 2 * this.textBytes) : 1;
      while (end < Math.min(limit, start + this.textBytes) && piece.lineEnd(end) - end <= MAX_LINE_BYTES)
        end = piece.lineEnd(end);
      if (end === start) return;
      // Unless it streams, Node takes Windows-1252 for Latin-1.
      const text = decoders[Math.sign(this.position)].decode(bytes.subarray(start, end), { stream: true });
      this.readText(withPlainLineEnds(text));
      this.position = offset + end;
    }
  }

  private takePlain(records: Records, timesNs: Float64Array, end: number, lines: number): void {
    if (records.count > 0) this.table.append(records, timesNs);
    this.splitter.nextLine += lines;
    this.position = end;
  }

  private readText(text: string): void {
    for (const block of this.splitter.split(text)) this.reader.read(block);
  }
}
