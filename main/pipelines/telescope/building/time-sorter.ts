import { HIT } from '../layout.js';
import { TimedHits } from './timed-hits.js';

const HIT_WORDS = HIT.size;
const BUCKETS_PER_HIT = 4;
/** Insertion may move each hit this far on average before a general sort takes over. */
const MOVES_PER_HIT = 16;

/**
 * Sorts hits by their time cells. Within a cell they keep their order of arrival: frames need no more, and a counting
 * sort by cell has no branch to mispredict.
 */
export class TimeSorter {
  readonly unsorted = new TimedHits();
  private bucketOfHit = new Int32Array(0);
  private bucketStarts = new Int32Array(0);

  /** Moves all hits into `sorted`, in place of what it held. They lie from `firstCell` up to but not in `endCell`. */
  sort(firstCell: number, endCell: number, sorted: TimedHits): void {
    const { unsorted } = this;
    sorted.length = 0;
    if (isInOrder(unsorted)) return unsorted.swapWith(sorted);
    // A power of two, so that the products below are exact.
    const cellsPerBucket =
      2 ** Math.max(0, Math.ceil(Math.log2((endCell - firstCell) / (BUCKETS_PER_HIT * unsorted.length))));
    sorted.makeRoom(unsorted.length);
    const buckets = Math.ceil((endCell - firstCell) / cellsPerBucket);
    this.count(firstCell, 1 / cellsPerBucket, buckets);
    countsToStarts(this.bucketStarts, buckets);
    this.scatter(sorted);
    sorted.length = unsorted.length;
    unsorted.length = 0;
    if (cellsPerBucket > 1 && !insertInOrder(sorted)) sortAnyhow(sorted);
  }

  private count(firstCell: number, bucketsPerCell: number, buckets: number): void {
    const { cells, length } = this.unsorted;
    if (this.bucketOfHit.length < length) {
      this.bucketOfHit = new Int32Array(2 * length);
      this.bucketStarts = new Int32Array(2 * (BUCKETS_PER_HIT * length + 2));
    }
    const { bucketOfHit, bucketStarts } = this;
    bucketStarts.fill(0, 0, buckets);
    for (let hit = 0; hit < length; hit++) {
      const bucket = ((cells[hit] - firstCell) * bucketsPerCell) | 0;
      bucketOfHit[hit] = bucket;
      bucketStarts[bucket]++;
    }
  }

  private scatter({ cells: toCells, words: toWords }: TimedHits): void {
    const { cells, words, length } = this.unsorted;
    const { bucketOfHit, bucketStarts } = this;
    for (let hit = 0; hit < length; hit++) {
      const slot = bucketStarts[bucketOfHit[hit]]++;
      toCells[slot] = cells[hit];
      copyHit(words, hit, toWords, slot);
    }
  }
}

/** As the hits of a file are. Those of a readout fail within the first few. */
function isInOrder({ cells, length }: TimedHits): boolean {
  for (let hit = 1; hit < length; hit++) if (cells[hit] < cells[hit - 1]) return false;
  return true;
}

/** Apart from `count`, whose first loop would be compiled before this one has run, and be thrown away at every call. */
function countsToStarts(counts: Int32Array, buckets: number): void {
  for (let bucket = 0, slot = 0; bucket < buckets; bucket++) {
    const hits = counts[bucket];
    counts[bucket] = slot;
    slot = (slot + hits) | 0;
  }
}

function copyHit(from: Uint32Array, fromHit: number, to: Uint32Array, toHit: number): void {
  // Wrapping arithmetic spares the compiler its overflow checks.
  const source = Math.imul(HIT_WORDS, fromHit);
  const target = Math.imul(HIT_WORDS, toHit);
  to[target] = from[source];
  to[(target + 1) | 0] = from[(source + 1) | 0];
  to[(target + 2) | 0] = from[(source + 2) | 0];
}

const lifted = new Uint32Array(HIT_WORDS);

/** Finishes buckets of several cells. False if it gives up because the hits bunch. */
function insertInOrder({ cells, words, length }: TimedHits): boolean {
  let movesLeft = MOVES_PER_HIT * length;
  for (let hit = 1; hit < length; hit++) {
    const cell = cells[hit];
    if (cells[hit - 1] <= cell) continue;
    copyHit(words, hit, lifted, 0);
    let to = hit;
    for (; to > 0 && cells[to - 1] > cell; to--) {
      cells[to] = cells[to - 1];
      copyHit(words, to - 1, words, to);
    }
    cells[to] = cell;
    copyHit(lifted, 0, words, to);
    if ((movesLeft -= hit - to) < 0) return false;
  }
  return true;
}

function sortAnyhow(hits: TimedHits): void {
  const { cells, words } = hits.slice(0, hits.length);
  Uint32Array.from(cells.keys())
    .sort((a, b) => cells[a] - cells[b] || a - b)
    .forEach((hit, rank) => {
      hits.cells[rank] = cells[hit];
      copyHit(words, hit, hits.words, rank);
    });
}
