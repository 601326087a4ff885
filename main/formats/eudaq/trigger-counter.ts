/** Widths of the trigger counters in use. */
const WRAPS = [2 ** 15, 2 ** 16, 2 ** 31, 2 ** 32];
/** A number that leaps further is believed only if the next one follows it. */
const MAX_STEP = 1000;
/** A repeat is recognised for this many triggers. */
export const MEMORY = 2 ** 14;

/** Follows one stream's trigger numbers through wraps, gaps and repeats. */
export class TriggerCounter {
  /** The highest number so far, unwrapped. */
  latest = -Infinity;
  first = Infinity;
  admitted = 0;
  private wrapped = 0;
  private readonly seen = new Float64Array(MEMORY).fill(NaN);

  /** Numbers between its first and its latest that it has not sent. */
  get gaps(): number {
    return this.admitted === 0 ? 0 : Math.max(0, this.latest - this.first + 1 - this.admitted);
  }

  unwrap(raw: number): number {
    const last = this.latest - this.wrapped;
    if (raw >= last) return this.wrapped + raw;
    const wrap = WRAPS.find((period) => last < period && last >= 0.75 * period && raw < 0.25 * period) ?? 0;
    return this.wrapped + wrap + raw;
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
    if (this.seen[number % MEMORY] === number) return false;
    this.seen[number % MEMORY] = number;
    this.admitted++;
    this.first = Math.min(this.first, number);
    if (number > this.latest) [this.latest, this.wrapped] = [number, number - raw];
    return true;
  }
}
