import { SpillFile } from './spill-file.js';

export const RECORD_BYTES = 16;
/** Records are read back this many at a time. */
export const BLOCK_RECORDS = 4096;
const MAX_HELD_RECORDS = 2 ** 18;

/** Records of 16 bytes that begin with a float64 key, side by side. */
export class Records {
  readonly doubles: Float64Array;
  readonly words: Uint32Array;
  readonly floats: Float32Array;
  count = 0;

  constructor(
    readonly capacity: number,
    buffer: ArrayBufferLike = new ArrayBuffer(capacity * RECORD_BYTES),
    byteOffset = 0,
  ) {
    this.doubles = new Float64Array(buffer, byteOffset, 2 * capacity);
    this.words = new Uint32Array(buffer, byteOffset, 4 * capacity);
    this.floats = new Float32Array(buffer, byteOffset, 4 * capacity);
  }

  /** Shares the memory of `count` records from `first` on. */
  part(first: number, count: number): Records {
    const part = new Records(count, this.doubles.buffer, this.doubles.byteOffset + first * RECORD_BYTES);
    part.count = count;
    return part;
  }

  get bytes(): Uint8Array {
    return new Uint8Array(this.doubles.buffer, this.doubles.byteOffset, this.count * RECORD_BYTES);
  }
}

/** Blocks of records, none empty, each valid until the next is asked for. The reader may change them. */
export type Blocks = Iterable<Records>;

/** Keeps records in the order in which they come. All but the latest lie on disk, so memory does not grow with them. */
export class RecordStore {
  private held: Records;
  private spill: SpillFile | undefined;
  private spilled = 0;
  private isClosed = false;

  constructor(private readonly maxHeld = MAX_HELD_RECORDS) {
    this.held = new Records(Math.min(maxHeld, 256));
  }

  get count(): number {
    return this.spilled + this.held.count;
  }

  /** Counts one more record, and gives the memory in which it is the last. */
  extend(): Records {
    if (this.held.count === this.held.capacity) this.makeRoom();
    this.held.count++;
    return this.held;
  }

  append(records: Records): void {
    if (records.count >= this.maxHeld / 8) {
      this.write(this.held);
      this.held.count = 0;
      return this.write(records);
    }
    while (this.held.count + records.count > this.held.capacity) this.makeRoom();
    this.held.words.set(records.words.subarray(0, 4 * records.count), 4 * this.held.count);
    this.held.count += records.count;
  }

  /** The records from `first` up to `end`. */
  *blocks(first = 0, end = this.count, blockRecords = BLOCK_RECORDS): Generator<Records, void> {
    const block = new Records(Math.min(blockRecords, end - first));
    for (let at = first; ; at += block.count) {
      if (this.isClosed) throw new Error('The hit source is closed');
      if (at >= end) return;
      const from = at - this.spilled;
      block.count = Math.min(block.capacity, end - at, from < 0 ? -from : Infinity);
      if (from < 0) this.spill!.read(block.bytes, at * RECORD_BYTES);
      else block.words.set(this.held.words.subarray(4 * from, 4 * (from + block.count)));
      const { count } = block;
      yield block;
      block.count = count;
    }
  }

  close(): void {
    this.isClosed = true;
    this.held = new Records(0);
    this.spill?.close();
    this.spill = undefined;
  }

  private makeRoom(): void {
    const { held } = this;
    if (held.capacity >= this.maxHeld) {
      this.write(held);
      held.count = 0;
      return;
    }
    this.held = new Records(Math.min(this.maxHeld, 8 * held.capacity));
    this.held.words.set(held.words);
    this.held.count = held.count;
  }

  private write(records: Records): void {
    (this.spill ??= new SpillFile()).append(records.bytes);
    this.spilled += records.count;
  }
}
