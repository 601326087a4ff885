import { HitPacketWriter, MAX_HITS_PER_PACKET } from './hit-packet.js';
import type { SourcePacket } from './hit-source.js';
import { SpillFile } from './spill-file.js';

const RECORD_BYTES = 16;
const DEFAULT_RUN_HITS = 2 ** 19;
/** All runs share this much read-ahead, so memory does not grow with their number. */
const MERGE_BUFFER_HITS = 2 ** 19;
const MIN_READ_HITS = 64;

/** Hits side by side: f64 time, f32 charge, u32 plane << 24 | pixel index. */
class Records {
  readonly doubles: Float64Array;
  readonly floats: Float32Array;
  readonly words: Uint32Array;

  constructor(readonly capacity: number) {
    this.doubles = new Float64Array(2 * capacity);
    this.floats = new Float32Array(this.doubles.buffer);
    this.words = new Uint32Array(this.doubles.buffer);
  }

  bytes(count: number): Uint8Array {
    return new Uint8Array(this.doubles.buffer, 0, count * RECORD_BYTES);
  }
}

/** A stable sort by time. The engine's native sort of the bare times is several times faster than a comparator. */
class RunSorter {
  private readonly sortedTimes: Float64Array;
  private readonly placedAtRank: Uint32Array;
  private readonly sorted: Records;

  constructor(capacity: number) {
    this.sortedTimes = new Float64Array(capacity);
    this.placedAtRank = new Uint32Array(capacity);
    this.sorted = new Records(capacity);
  }

  sort({ doubles, words }: Records, count: number): void {
    const { sortedTimes, placedAtRank, sorted } = this;
    for (let hit = 0; hit < count; hit++) sortedTimes[hit] = doubles[2 * hit];
    sortedTimes.subarray(0, count).sort();
    placedAtRank.fill(0, 0, count);
    for (let hit = 0; hit < count; hit++) {
      const time = doubles[2 * hit];
      let rank = 0;
      for (let above = count; rank < above;) {
        const middle = (rank + above) >>> 1;
        if (sortedTimes[middle] < time) rank = middle + 1;
        else above = middle;
      }
      const slot = rank + placedAtRank[rank]++;
      for (let word = 0; word < 4; word++) sorted.words[4 * slot + word] = words[4 * hit + word];
    }
    words.set(sorted.words.subarray(0, 4 * count));
  }
}

/** A place in one sorted run: first what is in `records`, then the hits from `nextOnDisk` to `endOnDisk`. */
class RunCursor {
  slot = -1;
  /** Of the hit in `slot`; Infinity after the last. */
  time = Infinity;

  constructor(
    readonly runIndex: number,
    readonly records: Records,
    private loaded: number,
    private readonly spill?: SpillFile,
    private nextOnDisk = 0,
    private readonly endOnDisk = 0,
  ) {
    this.advance();
  }

  advance(): void {
    if (++this.slot >= this.loaded) {
      this.slot = 0;
      this.loaded = Math.min(this.records.capacity, this.endOnDisk - this.nextOnDisk);
      this.spill?.read(this.records.bytes(this.loaded), this.nextOnDisk * RECORD_BYTES);
      this.nextOnDisk += this.loaded;
    }
    this.time = this.loaded > 0 ? this.records.doubles[2 * this.slot] : Infinity;
  }

  precedes(other: RunCursor): boolean {
    return this.time < other.time || (this.time === other.time && this.runIndex < other.runIndex);
  }
}

/** Restores a binary min-heap after its first cursor has moved on. */
function sinkFirst(heap: RunCursor[]): void {
  const moved = heap[0];
  let at = 0;
  for (let child = 1; child < heap.length; child = 2 * at + 1) {
    if (child + 1 < heap.length && heap[child + 1].precedes(heap[child])) child++;
    if (!heap[child].precedes(moved)) break;
    heap[at] = heap[child];
    at = child;
  }
  heap[at] = moved;
}

/**
 * Takes hits in any order and gives them back by time, in bounded memory: full runs are sorted and spilled to disk,
 * and merged on each reading. Hits of one time keep the order in which they came.
 */
export class HitSorter {
  hitCount = 0;
  earliestTime = Infinity;
  readonly hitsPerPlane: Float64Array;
  /** Subtracted from every time on the way out. */
  timeOrigin = 0;

  private readonly pending: Records;
  private pendingCount = 0;
  private isPendingSorted = true;
  private runSorter?: RunSorter;
  private spill?: SpillFile;
  /** Where each run on disk ends, in hits. */
  private readonly runEnds: number[] = [];
  private lastSpilledTime = Infinity;
  private isClosed = false;

  constructor(
    private readonly columnsPerPlane: number[],
    runHits = DEFAULT_RUN_HITS,
  ) {
    this.hitsPerPlane = new Float64Array(columnsPerPlane.length);
    this.pending = new Records(runHits);
  }

  add(plane: number, column: number, row: number, charge: number, time: number): void {
    if (this.pendingCount === this.pending.capacity) this.spillPending();
    const { doubles, floats, words } = this.pending;
    const slot = this.pendingCount++;
    if (slot > 0 && time < doubles[2 * slot - 2]) this.isPendingSorted = false;
    doubles[2 * slot] = time;
    floats[4 * slot + 2] = charge;
    words[4 * slot + 3] = (plane << 24) | (row * this.columnsPerPlane[plane] + column);
    if (time < this.earliestTime) this.earliestTime = time;
    this.hitsPerPlane[plane]++;
    this.hitCount++;
  }

  *packets(): Generator<SourcePacket, void> {
    const writer = new HitPacketWriter();
    const heap = this.openCursors();
    let delivered = 0;
    do {
      this.checkOpen();
      const count = Math.min(MAX_HITS_PER_PACKET, this.hitCount - delivered);
      this.merge(heap, writer, count);
      delivered += count;
      yield { bytes: writer.take(heap[0].time - this.timeOrigin), progress: delivered / this.hitCount };
    } while (delivered < this.hitCount);
  }

  close(): void {
    this.isClosed = true;
    this.spill?.close();
    this.spill = undefined;
  }

  private checkOpen(): void {
    if (this.isClosed) throw new Error('The hit source is closed');
  }

  private sortPending(): void {
    if (this.isPendingSorted) return;
    (this.runSorter ??= new RunSorter(this.pending.capacity)).sort(this.pending, this.pendingCount);
    this.isPendingSorted = true;
  }

  private spillPending(): void {
    this.sortPending();
    (this.spill ??= new SpillFile()).append(this.pending.bytes(this.pendingCount));
    // Input that is already in order stays one run.
    if (this.pending.doubles[0] >= this.lastSpilledTime) this.runEnds.pop();
    this.runEnds.push(this.hitCount);
    this.lastSpilledTime = this.pending.doubles[2 * this.pendingCount - 2];
    this.pendingCount = 0;
  }

  /** A cursor at the start of each run, in order, which makes a valid heap. */
  private openCursors(): RunCursor[] {
    this.checkOpen();
    this.sortPending();
    this.runSorter = undefined;
    const { runEnds, spill } = this;
    const share = Math.floor(MERGE_BUFFER_HITS / runEnds.length);
    const readHits = Math.max(MIN_READ_HITS, Math.min(MAX_HITS_PER_PACKET, share));
    return runEnds
      .map((end, run) => new RunCursor(run, new Records(readHits), 0, spill, runEnds[run - 1] ?? 0, end))
      .concat(new RunCursor(runEnds.length, this.pending, this.pendingCount))
      .sort((a, b) => (a.precedes(b) ? -1 : 1));
  }

  private merge(heap: RunCursor[], writer: HitPacketWriter, count: number): void {
    for (let hit = 0; hit < count; hit++) {
      const { records, slot, time } = heap[0];
      const plane = records.words[4 * slot + 3] >>> 24;
      const pixel = records.words[4 * slot + 3] & 0xffffff;
      const columns = this.columnsPerPlane[plane];
      writer.add(plane, pixel % columns, (pixel / columns) | 0, records.floats[4 * slot + 2], time - this.timeOrigin);
      heap[0].advance();
      sinkFirst(heap);
    }
  }
}
