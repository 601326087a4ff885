import { RecordStore } from '../../sources/record-store.js';
import { addSpan, type Spans } from '../../spans.js';
import { MEMORY } from '../trigger-counter.js';

/** Spans that are added nearly in order, in memory that does not grow with them. */
export class SpanLog {
  /** No event comes so late that it would touch an earlier one. */
  private readonly latest: Spans = [];
  private readonly earlier = new RecordStore(MEMORY);

  /** Of the last; 0 if there is none. */
  get end(): number {
    return this.latest.at(-1) ?? 0;
  }

  add(from: number, to: number): void {
    const { latest } = this;
    if (latest.length === 0 || from > latest[latest.length - 1]) {
      if (from < to) latest.push(from, to);
    } else if (from === latest[latest.length - 1]) latest[latest.length - 1] = to;
    else addSpan(latest, from, to);
    if (latest.length < 4 * MEMORY) return;
    const settled = latest.splice(0, 2 * MEMORY);
    for (let at = 0; at < settled.length; at += 2) {
      const { doubles, count } = this.earlier.extend();
      doubles[2 * count - 2] = settled[at];
      doubles[2 * count - 1] = settled[at + 1];
    }
  }

  /** Shortens the last span. */
  endAt(end: number): void {
    this.latest[this.latest.length - 1] = end;
  }

  /** Gives them all in order, once. */
  drain(onSpan: (from: number, to: number) => void): void {
    const { earlier, latest } = this;
    for (const { doubles, count } of earlier.blocks()) {
      for (let at = 0; at < count; at++) onSpan(doubles[2 * at], doubles[2 * at + 1]);
    }
    for (let at = 0; at < latest.length; at += 2) onSpan(latest[at], latest[at + 1]);
    earlier.close();
  }
}
