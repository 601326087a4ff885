/** Each doubling of the delay has 2⁷ bins, so a percentile is right to 1 %. */
const FINE_BITS = 7;
const BINS = (32 - FINE_BITS) << FINE_BITS;
const [TOTAL, MAX_US, FIRST_BIN] = [0, 1, 2];
const PER_MILLE = [500, 990, 999, 1000];

export const MAX_DELAY_US = 2 ** 30;

function upperEdgeUs(bin: number): number {
  const shift = Math.max(0, (bin >> FINE_BITS) - 1);
  return ((bin - (shift << FINE_BITS) + 1) << shift) - 1;
}

/** Delays in whole microseconds. One thread adds to it without allocating, and any other may read its memory. */
export class DelayHistogram {
  private readonly counts: Float64Array;

  constructor(readonly memory: SharedArrayBuffer = new SharedArrayBuffer(8 * (FIRST_BIN + BINS))) {
    this.counts = new Float64Array(memory);
  }

  get total(): number {
    return this.counts[TOTAL];
  }

  /** `delayUs` is a whole number from 0 to `MAX_DELAY_US`. */
  add(delayUs: number, count: number): void {
    const { counts } = this;
    const shift = Math.max(0, 31 - Math.clz32(delayUs) - FINE_BITS);
    counts[FIRST_BIN + (shift << FINE_BITS) + (delayUs >> shift)] += count;
    counts[MAX_US] = Math.max(counts[MAX_US], delayUs);
    counts[TOTAL] += count;
  }

  clear(): void {
    this.counts.fill(0);
  }

  /** The median, 99 %, 99.9 % and the maximum, none of them too low. */
  summaryMs(): (number | null)[] {
    const { counts, total } = this;
    if (total === 0) return PER_MILLE.map(() => null);
    const valuesMs: number[] = [];
    for (let share = 0, bin = 0, below = 0; share < PER_MILLE.length; share++) {
      const needed = (PER_MILLE[share] * total) / 1000;
      for (; bin < BINS && below < needed; bin++) below += counts[FIRST_BIN + bin];
      valuesMs.push(Math.min(counts[MAX_US], upperEdgeUs(bin - 1)) / 1000);
    }
    return valuesMs;
  }
}
