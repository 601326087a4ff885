import { HIT } from '../layout.js';
import { TimedHits } from './timed-hits.js';

const HIT_WORDS = HIT.size;
const BUCKETS_PER_HIT = 4;
/** Insertion may move each hit this far on average before a general sort takes over. */
const MOVES_PER_HIT = 16;

/**
 * Holds hits that arrive out of order, and releases them cell by cell once no earlier one can come. Within a cell they
 * keep their order of arrival: frames need no more, and a counting sort by cell has no branch to mispredict.
 */
export class TimeSorter {
  readonly unsorted = new TimedHits();
  private bucketOfHit = new Int32Array(0);
  private bucketStarts = new Int32Array(0);

  /** Appends the hits from `firstCell`, the earliest held, up to but not including `endCell`. */
  release(firstCell: number, endCell: number, sorted: TimedHits): void {
    const { unsorted } = this;
    if (unsorted.length === 0 || endCell <= firstCell) return;
    // A power of two, so that the products below are exact.
    const cellsPerBucket =
      2 ** Math.max(0, Math.ceil(Math.log2((endCell - firstCell) / (BUCKETS_PER_HIT * unsorted.length))));
    const buckets = Math.ceil((endCell - firstCell) / cellsPerBucket);
    sorted.makeRoom(unsorted.length);
    // Counting back from the end puts every hit that must stay into one last bucket.
    const released = this.count(endCell - buckets * cellsPerBucket, 1 / cellsPerBucket, buckets, sorted.length);
    this.scatter(sorted);

    const [first, end, kept] = [sorted.length, sorted.length + released, unsorted.length - released];
    unsorted.cells.set(sorted.cells.subarray(end, end + kept));
    unsorted.words.set(sorted.words.subarray(HIT_WORDS * end, HIT_WORDS * (end + kept)));
    unsorted.length = kept;
    sorted.length = end;
    if (cellsPerBucket > 1 && !insertInOrder(sorted, first)) sortAnyhow(sorted, first);
  }

  /** Returns the number of hits in the buckets before the last. */
  private count(originCell: number, bucketsPerCell: number, lastBucket: number, firstSlot: number): number {
    const { cells, length } = this.unsorted;
    if (this.bucketOfHit.length < length) {
      this.bucketOfHit = new Int32Array(2 * length);
      this.bucketStarts = new Int32Array(2 * (BUCKETS_PER_HIT * length + 2));
    }
    const { bucketOfHit, bucketStarts } = this;
    bucketStarts.fill(0, 0, lastBucket + 1);
    for (let hit = 0; hit < length; hit++) {
      const place = (cells[hit] - originCell) * bucketsPerCell;
      const bucket = place < lastBucket ? place | 0 : lastBucket;
      bucketOfHit[hit] = bucket;
      bucketStarts[bucket]++;
    }
    for (let bucket = 0, slot = firstSlot; bucket <= lastBucket; bucket++) {
      const hits = bucketStarts[bucket];
      bucketStarts[bucket] = slot;
      slot = (slot + hits) | 0;
    }
    return bucketStarts[lastBucket] - firstSlot;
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
function insertInOrder({ cells, words, length }: TimedHits, first: number): boolean {
  let movesLeft = MOVES_PER_HIT * (length - first);
  for (let hit = first + 1; hit < length; hit++) {
    const cell = cells[hit];
    if (cells[hit - 1] <= cell) continue;
    copyHit(words, hit, lifted, 0);
    let to = hit;
    for (; to > first && cells[to - 1] > cell; to--) {
      cells[to] = cells[to - 1];
      copyHit(words, to - 1, words, to);
    }
    cells[to] = cell;
    copyHit(lifted, 0, words, to);
    if ((movesLeft -= hit - to) < 0) return false;
  }
  return true;
}

function sortAnyhow(hits: TimedHits, first: number): void {
  const cells = hits.cells.slice(first, hits.length);
  const words = hits.words.slice(HIT_WORDS * first, HIT_WORDS * hits.length);
  Uint32Array.from(cells.keys())
    .sort((a, b) => cells[a] - cells[b] || a - b)
    .forEach((hit, rank) => {
      hits.cells[first + rank] = cells[hit];
      copyHit(words, hit, hits.words, first + rank);
    });
}
