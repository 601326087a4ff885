import { BLOCK_RECORDS, type Blocks, Records, RecordStore } from './record-store.js';

const RUN_RECORDS = 2 ** 19;
/** All runs share this much read-ahead, so memory does not grow with their number. */
const MERGE_BUFFER_RECORDS = 2 ** 19;
const MIN_READ_RECORDS = 64;

/** A stable sort by key. The engine's native sort of the bare keys is several times faster than a comparator. */
class RunSorter {
  private readonly sortedKeys: Float64Array;
  private readonly placedAtRank: Uint32Array;
  private readonly sorted: Records;

  constructor(capacity: number) {
    this.sortedKeys = new Float64Array(capacity);
    this.placedAtRank = new Uint32Array(capacity);
    this.sorted = new Records(capacity);
  }

  sort({ doubles, words, count }: Records): Records {
    const { sortedKeys, placedAtRank, sorted } = this;
    for (let at = 0; at < count; at++) sortedKeys[at] = doubles[2 * at];
    sortedKeys.subarray(0, count).sort();
    placedAtRank.fill(0, 0, count);
    for (let at = 0; at < count; at++) {
      const key = doubles[2 * at];
      let rank = 0;
      for (let above = count; rank < above;) {
        const middle = (rank + above) >>> 1;
        if (sortedKeys[middle] < key) rank = middle + 1;
        else above = middle;
      }
      const slot = rank + placedAtRank[rank]++;
      for (let word = 0; word < 4; word++) sorted.words[4 * slot + word] = words[4 * at + word];
    }
    sorted.count = count;
    return sorted;
  }
}

function isSorted({ doubles, count }: Records): boolean {
  for (let at = 1; at < count; at++) if (doubles[2 * at] < doubles[2 * at - 2]) return false;
  return true;
}

/** Records in the order of their keys, in bounded memory: sorted runs, which are merged on each reading. */
export class SortedRecords {
  private readonly runs: RecordStore;
  private readonly runEnds: number[] = [];

  /** Records of one key keep their order. */
  constructor(store: RecordStore, runRecords = RUN_RECORDS) {
    this.runs = new RecordStore(runRecords);
    let sorter: RunSorter | undefined;
    let lastKey = Infinity;
    try {
      for (const block of store.blocks(0, store.count, runRecords)) {
        const run = isSorted(block) ? block : (sorter ??= new RunSorter(block.capacity)).sort(block);
        this.runs.append(run);
        if (run.doubles[0] >= lastKey) this.runEnds.pop();
        this.runEnds.push(this.runs.count);
        lastKey = run.doubles[2 * run.count - 2];
      }
    } catch (error) {
      this.close();
      throw error;
    }
  }

  blocks(): Blocks {
    const { runs, runEnds } = this;
    const share = Math.floor(MERGE_BUFFER_RECORDS / runEnds.length);
    const readRecords = Math.max(MIN_READ_RECORDS, Math.min(BLOCK_RECORDS, share));
    return merged(runEnds.map((end, run) => runs.blocks(runEnds[run - 1] ?? 0, end, readRecords)));
  }

  close(): void {
    this.runs.close();
  }
}

/** A place in one sorted stream. */
class Cursor {
  block!: Records;
  slot = 0;
  /** Of the record in `slot`; Infinity after the last. */
  key = Infinity;

  constructor(
    readonly index: number,
    private readonly blocks: Iterator<Records>,
  ) {
    this.nextBlock();
  }

  moveTo(slot: number): void {
    if (slot === this.block.count) return this.nextBlock();
    this.slot = slot;
    this.key = this.block.doubles[2 * slot];
  }

  precedes(other: Cursor): boolean {
    return this.key < other.key || (this.key === other.key && this.index < other.index);
  }

  private nextBlock(): void {
    const next = this.blocks.next();
    this.slot = 0;
    this.key = next.done ? Infinity : (this.block = next.value).doubles[0];
  }
}

/** Restores a binary min-heap after its first cursor has moved on. */
function sinkFirst(heap: Cursor[]): void {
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

/** Moves the first cursor's records to `target`, for as long as they precede those of all others. */
function takeStretch(heap: Cursor[], target: Records): void {
  const [first] = heap;
  const rival = heap.length > 2 && heap[2].precedes(heap[1]) ? heap[2] : heap[1];
  const { doubles, words, count } = first.block;
  const [rivalKey, winsTies] = [rival.key, first.index < rival.index];
  const end = Math.min(count, first.slot + target.capacity - target.count);
  const targetWords = target.words;
  let [slot, to] = [first.slot, 4 * target.count];
  do {
    for (let word = 4 * slot, last = word + 4; word < last; word++) targetWords[to++] = words[word];
    slot++;
  } while (slot < end && (doubles[2 * slot] < rivalKey || (winsTies && doubles[2 * slot] === rivalKey)));
  target.count = to / 4;
  first.moveTo(slot);
  sinkFirst(heap);
}

/** Sorted streams as one. Of records with one key, those of the earlier stream come first. */
export function* merged(streams: Blocks[]): Generator<Records, void> {
  if (streams.length < 2) {
    yield* streams[0] ?? [];
    return;
  }
  const heap = streams
    .map((stream, index) => new Cursor(index, stream[Symbol.iterator]()))
    .sort((a, b) => (a.precedes(b) ? -1 : 1));
  const target = new Records(BLOCK_RECORDS);
  while (heap[0].key < Infinity) {
    target.count = 0;
    while (target.count < target.capacity && heap[0].key < Infinity) takeStretch(heap, target);
    yield target;
  }
}
