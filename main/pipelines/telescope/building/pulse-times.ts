/** A pulse that is further out of order than this makes a general sort cheaper than moving the others. */
const MAX_MOVES = 64;

/** The times of a time slice's scintillator pulses, which come nearly in order. */
export class PulseTimes {
  length = 0;
  private ticks = new Float64Array(1);
  private isSorted = true;

  /** Call it before adding that many. */
  makeRoom(pulses: number): void {
    if (this.ticks.length > this.length + pulses) return;
    const larger = new Float64Array(2 * (this.length + pulses));
    larger.set(this.ticks);
    this.ticks = larger;
  }

  add(pulseTicks: number): void {
    const { ticks } = this;
    let at = this.length++;
    for (let moves = 0; at > 0 && ticks[at - 1] > pulseTicks && this.isSorted; at--) {
      ticks[at] = ticks[at - 1];
      if (++moves === MAX_MOVES) this.isSorted = false;
    }
    ticks[at] = pulseTicks;
  }

  /** In order, and followed by Infinity. */
  sortedTicks(): Float64Array {
    const { ticks, length } = this;
    if (!this.isSorted) ticks.subarray(0, length).sort();
    this.isSorted = true;
    ticks[length] = Infinity;
    return ticks;
  }

  clear(): void {
    this.length = 0;
    this.isSorted = true;
  }
}
