import { type EventPart, MARK } from './event-part.js';
import type { OnAssigned, Stream, WaitingEvent } from './stream.js';

const MAX_TRIGGERS = 2 ** 18;
const MAX_WAITING_EVENTS = 2 ** 16;
/** A chip that sends its hits as they come sends them this much out of order, at the most. */
export const HIT_DISORDER_NS = 50e6;

/** Gives events that have only a time to the triggers of the reference that fall within them. */
export class TimeMatcher {
  private numbers: number[] = [];
  private timesNs: number[] = [];
  private triggerCount = 0;

  constructor(
    private readonly toleranceNs: number,
    private readonly onMatch: OnAssigned,
  ) {}

  addTrigger(number: number, timeNs: number): void {
    this.triggerCount++;
    const { numbers, timesNs } = this;
    if (timesNs.length > 0 && timeNs < timesNs[timesNs.length - 1]) {
      // One corrupt time far ahead must not shut out every later trigger.
      if (timeNs < (timesNs.at(-2) ?? -Infinity) || number <= numbers.at(-1)!) return;
      numbers.pop();
      timesNs.pop();
    }
    if (this.numbers.length === MAX_TRIGGERS) {
      this.numbers = this.numbers.slice(MAX_TRIGGERS / 2);
      this.timesNs = this.timesNs.slice(MAX_TRIGGERS / 2);
    }
    this.numbers.push(number);
    this.timesNs.push(timeNs);
  }

  /** NaN if the reference has not given this trigger. */
  timeOf(number: number): number {
    const at = firstFrom(this.numbers, number);
    return this.numbers[at] === number ? this.timesNs[at] : NaN;
  }

  /** The shifts take the part's span, and its hits' times, to the reference's clock. */
  add(part: EventPart, stream: Stream, spanShiftNs: number, shiftNs: number, arrivalMs: number): void {
    const event = { part, beginNs: part.beginNs + spanShiftNs, endNs: part.endNs + spanShiftNs, shiftNs, arrivalMs };
    if (part.has(MARK.timedHits)) {
      part.sortHitsByTime();
      event.beginNs = part.hits.doubles[2 * part.firstHit] + shiftNs;
      event.endNs = part.hits.doubles[2 * part.endHit - 2] + shiftNs;
    }
    stream.waiting.push(event);
    this.match(stream);
    if (stream.waiting.length > 0) event.part = part.copy();
  }

  /** Matches those of the stream's events that the reference has passed, or that arrived by `dueMs`. */
  match(stream: Stream, dueMs = -Infinity): void {
    const { numbers, timesNs, toleranceNs } = this;
    const { waiting } = stream;
    const passedNs = timesNs.at(-1) ?? -Infinity;
    let done = 0;
    for (const event of waiting) {
      const { part, beginNs, endNs, arrivalMs } = event;
      const first = firstFrom(timesNs, beginNs - toleranceNs);
      const open = stream.isByHitTimes ? firstFrom(timesNs, beginNs - toleranceNs - HIT_DISORDER_NS) : first;
      stream.timedUpTo = numbers[open] ?? (numbers.at(-1) ?? -1) + 1;
      const isDue = arrivalMs <= dueMs || waiting.length - done > MAX_WAITING_EVENTS;
      if (endNs + toleranceNs >= passedNs && !isDue) break;
      if (numbers.length === 0 && !part.isBlank) stream.counts.unreferenced++;
      done++;
      if (part.has(MARK.timedHits)) {
        this.matchHits(event, first, stream);
        continue;
      }
      // An end is not part of its span, but an event without a length is still an instant.
      const matched = numbers.slice(first, firstFrom(timesNs, Math.max(endNs, beginNs + 1) + toleranceNs));
      if (!stream.isByHitTimes && (matched.length > 0 || !part.isBlank))
        stream.noteMatch(matched.length > 0, this.triggerCount);
      this.onMatch(part, matched, stream);
    }
    if (done > 0) waiting.splice(0, done);
  }

  /** Each trigger takes the hits within the tolerance of it, which lie side by side since they are sorted. */
  private matchHits({ part, endNs, shiftNs }: WaitingEvent, first: number, stream: Stream): void {
    const { numbers, timesNs, toleranceNs } = this;
    const { doubles } = part.hits;
    const [matched, ranges]: number[][] = [[], []];
    let [from, end] = [part.firstHit, part.firstHit];
    for (let at = first; timesNs[at] <= endNs + toleranceNs; at++) {
      while (from < part.endHit && doubles[2 * from] + shiftNs < timesNs[at] - toleranceNs) from++;
      while (end < part.endHit && doubles[2 * end] + shiftNs <= timesNs[at] + toleranceNs) end++;
      if (from >= end) continue;
      matched.push(numbers[at]);
      ranges.push(from, end);
    }
    stream.noteMatch(matched.length > 0, this.triggerCount);
    this.onMatch(part, matched, stream, ranges);
  }
}

function firstFrom(rising: number[], least: number): number {
  let first = 0;
  for (let end = rising.length; first < end;) {
    const middle = (first + end) >>> 1;
    if (rising[middle] < least) first = middle + 1;
    else end = middle;
  }
  return first;
}
