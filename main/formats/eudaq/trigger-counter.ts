const MIN_PERIOD = 2 ** 8;
/** Those of the common counters, whose wrap is believed across a longer gap. */
const COMMON_PERIODS = [2 ** 15, 2 ** 16, 2 ** 31, 2 ** 32];
/** A number that leaps further is believed only if the next one follows it. */
const MAX_STEP = 1000;
/** A repeat is recognised for this many triggers. */
export const MEMORY = 2 ** 14;

/** Where a number is kept in a list of the last `MEMORY`. */
export const slotOf = (number: number): number => number & (MEMORY - 1);

/** Follows one stream's trigger numbers through wraps, gaps and repeats. */
export class TriggerCounter {
  /** The highest number so far, unwrapped. */
  latest = -Infinity;
  first = Infinity;
  admitted = 0;
  /** What is added to the numbers that come now. */
  private base: number;
  /** Known once it has wrapped. */
  private period = 0;
  private readonly seen = new Float64Array(MEMORY).fill(NaN);

  /** `offset` is added to every number. */
  constructor(private readonly offset = 0) {
    this.base = offset;
  }

  /** Numbers between its first and its latest that it has not sent. */
  get gaps(): number {
    return this.admitted === 0 ? 0 : Math.max(0, this.latest - this.first + 1 - this.admitted);
  }

  unwrap(raw: number): number {
    const { base, period } = this;
    const last = this.latest - base;
    if (period === 0) return base + raw + (raw < last ? firstWrap(last, raw) : 0);
    // The counter is wider after all, so what passed for a wrap was a fault.
    if (raw >= period) return this.offset + raw;
    if (last - raw > period / 2) return base + period + raw;
    const isLate = raw - last > period - Math.min(MAX_STEP, period / 16);
    return isLate ? base - period + raw : base + raw;
  }

  isLeap(number: number): boolean {
    return this.admitted > 0 && Math.abs(number - this.latest) > MAX_STEP;
  }

  /** Whether `next` bears out a leap to `number`. A counter that starts again is never believed. */
  confirms(number: number, next: number): boolean {
    return number > this.latest && next > number && (next - number <= MAX_STEP || this.isLeap(next));
  }

  /** False for a repeat. */
  admit(number: number, raw: number): boolean {
    if (this.seen[slotOf(number)] === number) return false;
    this.seen[slotOf(number)] = number;
    this.admitted++;
    if (number < this.first) this.first = number;
    if (number <= this.latest) return true;
    const base = number - raw;
    if (base !== this.base) this.period = base === this.offset ? 0 : base - this.base;
    this.latest = number;
    this.base = base;
    return true;
  }
}

/** The period of a counter that falls from `last` to `raw`; 0 if it has rather started again. */
function firstWrap(last: number, raw: number): number {
  const period = Math.max(MIN_PERIOD, 2 ** (32 - Math.clz32(last)));
  const isWrap = COMMON_PERIODS.includes(period)
    ? last >= 0.75 * period && raw < 0.25 * period
    : period - last + raw <= Math.min(MAX_STEP, period / 16);
  return isWrap && last < period ? period : 0;
}
