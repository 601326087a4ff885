import { HitColumns } from './hit-columns.js';

/** Insertion sort may move each hit this far on average before a general sort takes over. */
const MOVES_PER_HIT = 16;

/** Holds hits that arrive out of order, and releases them in time order once no earlier one can come. */
export class TimeSorter {
  readonly unsorted = new HitColumns();
  private order = new Uint32Array(0);
  private bucketEnds = new Uint32Array(0);

  /** Appends the hits before `limitTicks` to `sorted`, equal times in order of arrival. */
  release(limitTicks: number, sorted: HitColumns): void {
    const { unsorted } = this;
    const { ticks, pixel, tag, arrivalMs } = unsorted;
    const count = this.orderHitsBefore(limitTicks);
    const { order } = this;
    sorted.makeRoom(count);
    const { ticks: toTicks, pixel: toPixel, tag: toTag, arrivalMs: toArrivalMs } = sorted;
    for (let rank = 0, to = sorted.length; rank < count; rank++, to++) {
      const from = order[rank];
      toTicks[to] = ticks[from];
      toPixel[to] = pixel[from];
      toTag[to] = tag[from];
      toArrivalMs[to] = arrivalMs[from];
    }
    sorted.length += count;

    const remaining = unsorted.length - count;
    for (let from = 0, to = 0; to < remaining; from++) {
      if (ticks[from] < limitTicks) continue;
      ticks[to] = ticks[from];
      pixel[to] = pixel[from];
      tag[to] = tag[from];
      arrivalMs[to++] = arrivalMs[from];
    }
    unsorted.length = remaining;
  }

  /** A bucket sort with one bucket a hit, finished by insertion: linear unless the hits bunch up. */
  private orderHitsBefore(limitTicks: number): number {
    const { ticks, length } = this.unsorted;
    if (this.order.length <= length) {
      this.order = new Uint32Array(2 * length + 1);
      this.bucketEnds = new Uint32Array(2 * length + 1);
    }
    const { order, bucketEnds } = this;
    let count = 0;
    let earliest = Infinity;
    let latest = -Infinity;
    let isInOrder = true;
    for (let hit = 0; hit < length; hit++) {
      const time = ticks[hit];
      if (time >= limitTicks) continue;
      order[count++] = hit;
      if (time < earliest) earliest = time;
      if (time >= latest) latest = time;
      else isInOrder = false;
    }
    if (isInOrder) return count;

    const scale = (count - 1) / (latest - earliest);
    bucketEnds.fill(0, 0, count + 1);
    for (let rank = 0; rank < count; rank++) bucketEnds[(((ticks[order[rank]] - earliest) * scale) | 0) + 1]++;
    for (let bucket = 1; bucket < count; bucket++) bucketEnds[bucket] += bucketEnds[bucket - 1];
    for (let hit = 0; hit < length; hit++) {
      if (ticks[hit] < limitTicks) order[bucketEnds[((ticks[hit] - earliest) * scale) | 0]++] = hit;
    }
    let movesLeft = MOVES_PER_HIT * count;
    for (let rank = 1; rank < count && movesLeft > 0; rank++) {
      const hit = order[rank];
      const time = ticks[hit];
      let to = rank;
      for (; to > 0 && ticks[order[to - 1]] > time; to--) order[to] = order[to - 1];
      order[to] = hit;
      movesLeft -= rank - to;
    }
    if (movesLeft <= 0) order.subarray(0, count).sort((a, b) => ticks[a] - ticks[b] || a - b);
    return count;
  }
}
