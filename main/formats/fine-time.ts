/**
 * In triggered data, a hit's time within its event travels in the fraction of its event number. The fraction is below
 * a half, so rounding gives the event, and it is 0 for a hit without a time.
 *
 * It holds a count from 1 to `STEPS`, with the event's zero in the middle. The count goes round, so that a plane's time
 * offset, which the reconstruction adds, may be of any size.
 */
const STEPS = 2 ** 20 - 1;
export const FINE_TIME_ZERO = 2 ** 19;
const STEPS_PER_NS = 16;
const STEPS_PER_EVENT = 2 ** 21;
/** A float64 has no room for the fraction of a larger number. */
const MAX_EVENT = 2 ** 32;

/** With its plane's offset, a hit's time must lie closer than this to its event's zero. */
export const FINE_RANGE_NS = (FINE_TIME_ZERO - 1) / STEPS_PER_NS;

const stepsOf = (timeNs: number): number => Math.round(timeNs * STEPS_PER_NS);

function wrapped(count: number): number {
  return count >= 1 && count <= STEPS ? count : count - STEPS * Math.floor((count - 1) / STEPS);
}

/** `timeNs` counts from the event's zero, and lacks the plane's `offsetNs`. Out of range or NaN, it is left out. */
export function withFineTime(event: number, timeNs: number, offsetNs: number): number {
  const steps = stepsOf(timeNs);
  const isKept = Math.abs(steps + stepsOf(offsetNs)) < FINE_TIME_ZERO && Math.abs(event) < MAX_EVENT;
  return isKept ? event + wrapped(FINE_TIME_ZERO + steps) / STEPS_PER_EVENT : event;
}

/** Sixteenths of a ns from 2^19 on, with the plane's offset added; 0 for a hit without a time. */
export function fineTimeWord(clock: number, offsetNs: number): number {
  const count = (clock - Math.floor(clock)) * STEPS_PER_EVENT;
  return count === 0 ? 0 : wrapped(count + stepsOf(offsetNs));
}

/** The time that `withFineTime` was given, or NaN. */
export function fineTimeNs(clock: number, offsetNs: number): number {
  const word = fineTimeWord(clock, offsetNs);
  return word === 0 ? NaN : (word - FINE_TIME_ZERO - stepsOf(offsetNs)) / STEPS_PER_NS;
}
