const FIRST_CAPACITY = 2 ** 16;

/** Hits as a structure of arrays. The arrays grow, rarely, and are then reused. */
export class HitColumns {
  length = 0;
  ticks = new Float64Array(FIRST_CAPACITY);
  pixel = new Uint32Array(FIRST_CAPACITY);
  tag = new Uint32Array(FIRST_CAPACITY);
  arrivalMs = new Float64Array(FIRST_CAPACITY);

  makeRoom(moreHits: number): void {
    if (this.length + moreHits <= this.ticks.length) return;
    const capacity = 2 * (this.length + moreHits);
    const grown = <Column extends Float64Array | Uint32Array>(old: Column, larger: Column): Column => {
      larger.set(old);
      return larger;
    };
    this.ticks = grown(this.ticks, new Float64Array(capacity));
    this.pixel = grown(this.pixel, new Uint32Array(capacity));
    this.tag = grown(this.tag, new Uint32Array(capacity));
    this.arrivalMs = grown(this.arrivalMs, new Float64Array(capacity));
  }

  dropFirst(hits: number): void {
    for (const column of [this.ticks, this.pixel, this.tag, this.arrivalMs]) column.copyWithin(0, hits, this.length);
    this.length -= hits;
  }
}
