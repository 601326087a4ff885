import type { EudaqEvent } from './event.js';
import type { Stream } from './stream.js';

const MAX_TRIGGERS = 2 ** 18;
const MAX_WAITING_EVENTS = 2 ** 16;

/** Gives events that have only a time to the triggers of the reference that fall within them. */
export class TimeMatcher {
  private numbers: number[] = [];
  private timesNs: number[] = [];
  private triggerCount = 0;

  constructor(
    private readonly toleranceNs: number,
    private readonly onMatch: (event: EudaqEvent, numbers: number[], stream: Stream) => void,
  ) {}

  addTrigger(number: number, timeNs: number): void {
    this.triggerCount++;
    const isBefore = (place: number): boolean => timeNs < (this.timesNs.at(place) ?? -Infinity);
    // One corrupt time far ahead must not shut out every later trigger.
    if (isBefore(-1) && !isBefore(-2) && number > this.numbers.at(-1)!) {
      this.numbers.pop();
      this.timesNs.pop();
    }
    if (isBefore(-1)) return;
    if (this.numbers.length === MAX_TRIGGERS) {
      this.numbers = this.numbers.slice(MAX_TRIGGERS / 2);
      this.timesNs = this.timesNs.slice(MAX_TRIGGERS / 2);
    }
    this.numbers.push(number);
    this.timesNs.push(timeNs);
  }

  /** Matches those of the stream's events that the reference has passed, or that arrived by `dueMs`. */
  match(stream: Stream, dueMs = -Infinity): void {
    const { numbers, timesNs, toleranceNs } = this;
    const { waiting } = stream;
    const passedNs = timesNs.at(-1) ?? -Infinity;
    let done = 0;
    for (const { event, beginNs, endNs, arrivalMs } of waiting) {
      const first = this.firstFrom(beginNs - toleranceNs);
      stream.timedUpTo = numbers[first] ?? (numbers.at(-1) ?? -1) + 1;
      const isDue = arrivalMs <= dueMs || waiting.length - done > MAX_WAITING_EVENTS;
      if (endNs + toleranceNs >= passedNs && !isDue) break;
      if (numbers.length === 0) stream.counts.unreferenced++;
      // An end is not part of its span, but an event without a length is still an instant.
      const matched = numbers.slice(first, this.firstFrom(Math.max(endNs, beginNs + 1) + toleranceNs));
      stream.noteMatch(matched.length > 0, this.triggerCount);
      this.onMatch(event, matched, stream);
      done++;
    }
    waiting.splice(0, done);
  }

  private firstFrom(timeNs: number): number {
    let first = 0;
    for (let end = this.timesNs.length; first < end;) {
      const middle = (first + end) >>> 1;
      if (this.timesNs[middle] < timeNs) first = middle + 1;
      else end = middle;
    }
    return first;
  }
}
