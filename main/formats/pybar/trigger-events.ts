import { TriggerCounter } from '../eudaq/trigger-counter.js';

/** A trigger word holds a number of 31 bits, or one of 16 bits below a time. The third format has only a time. */
const NUMBER_MASKS = [0x7fff_ffff, 0xffff];
/** A plane may skip some triggers, but times are further apart than this. */
const MAX_USUAL_STEP = 32;
/** So many triggers at the start can be left over from before the trigger unit's reset. */
const MAX_STALE = 2;

/** Which bits of a file's trigger words count the triggers, if any do. The file does not say. */
export function numberMaskOf(triggerWords: Uint32Array): number | undefined {
  return NUMBER_MASKS.find((mask) => {
    const isUsual = (word: number, at: number): boolean => {
      const step = (word - triggerWords[at]) & mask;
      return step > 0 && step <= MAX_USUAL_STEP;
    };
    return 2 * triggerWords.subarray(1).filter(isUsual).length >= triggerWords.length - 1;
  });
}

export interface TriggerEventSink {
  /** The triggers from `from` up to `to` were not read out. */
  gap(from: number, to: number): void;
  fault(problem: string): void;
}

/** Numbers events by their trigger words, on through the wraps of the counter. */
export class TriggerEvents {
  /** The present one; NaN before the first, and where the number is not believed. */
  event = NaN;
  count = 0;
  first = NaN;
  last = NaN;
  private counter = new TriggerCounter();
  private doubted = NaN;
  /** Added to the numbers after the counter has started again. */
  private base = 0;

  /** Without a mask, the triggers are counted from 0. */
  constructor(
    private readonly mask: number | undefined,
    private readonly sink: TriggerEventSink,
  ) {}

  addTrigger(word: number): void {
    const raw = this.mask === undefined ? this.count : word & this.mask;
    this.count++;
    this.event = this.numberOf(raw) + this.base;
    if (this.event > this.last + 1) this.sink.gap(this.last + 1, this.event);
    if (this.event > this.last || Number.isNaN(this.last)) this.last = this.event;
    if (this.event < this.first || Number.isNaN(this.first)) this.first = this.event;
  }

  private numberOf(raw: number): number {
    const { counter, doubted } = this;
    const number = counter.unwrap(raw);
    const isDoubted = counter.isLeap(number) && !counter.confirms(doubted, number);
    this.doubted = isDoubted ? number : NaN;
    if (isDoubted && number === doubted + 1) return this.startAgain(raw);
    if (!isDoubted && counter.admit(number, raw)) return number;
    this.sink.fault(isDoubted ? `the trigger number leaps to ${raw}` : `the trigger number ${raw} is repeated`);
    return NaN;
  }

  private startAgain(raw: number): number {
    if (this.counter.admitted <= MAX_STALE) [this.first, this.last] = [NaN, NaN];
    // The trigger that was doubted keeps its place.
    else this.base = this.last + 2 - raw;
    this.counter = new TriggerCounter();
    this.counter.admit(raw, raw);
    return raw;
  }
}
