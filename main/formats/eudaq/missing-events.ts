import type { OnGap } from '../gap-packet.js';
import { addSpan, type Spans, takeBefore } from '../spans.js';
import { type EventPart, MARK } from './event-part.js';
import type { Stream } from './stream.js';

/** Of a set that has a bit for each. */
export const planesIn = (set: number): number[] =>
  [...Array(32 - Math.clz32(set)).keys()].filter((at) => set & (1 << at));

/**
 * Finds the triggers for which a plane's event is missing or cannot be decoded. A stream that is built by time, or may
 * skip triggers, owes no event: it may be silent because its sensor saw nothing, and that is an inefficiency.
 */
export class MissingEvents {
  /** By plane, the triggers for which an event has been read. */
  private readonly read: Spans[] = [];
  /** Several streams may share a decoder. Their hits tell which of its planes are whose. */
  private readonly hitPlanesByStream = new Map<string, number>();
  private hitPlanes = 0;
  private excusedPlanes = 0;
  /** Known to belong to a stream that owes every event. */
  private owedPlanes = 0;
  /** Of streams that are built by their hits' times, by plane: no hit has come before this trigger, since the start or a failed event. */
  private readonly failedBefore: number[] = [];
  private settledBefore = 0;

  constructor(
    private readonly decodablePlanes: number,
    private readonly onGap: OnGap,
  ) {}

  note(part: EventPart, triggers: readonly number[], stream: Stream): void {
    const ownPlanes = (this.hitPlanesByStream.get(stream.name) ?? 0) | part.hitPlanes;
    this.hitPlanesByStream.set(stream.name, ownPlanes);
    this.hitPlanes |= ownPlanes;
    const planes = part.servedPlanes & (ownPlanes | ~this.hitPlanes);
    const hasFailed = part.has(MARK.failed);
    if (!stream.owesNoEvents) this.owedPlanes |= ownPlanes;
    else if (!hasFailed) this.excusedPlanes |= planes;
    for (const plane of planesIn(planes)) {
      if (stream.isByHitTimes) this.failedBefore[plane] ??= Infinity;
      if (stream.isByHitTimes && hasFailed) this.failedBefore[plane] = Infinity;
      else if (this.failedBefore[plane] === Infinity) this.failedBefore[plane] = triggers.at(0) ?? Infinity;
      for (const trigger of triggers) {
        if (hasFailed) this.onGap(plane, trigger, trigger + 1);
        else addSpan(this.readOf(plane), trigger, trigger + 1);
      }
    }
  }

  /** No more events are awaited for the triggers before `end`. If some were dropped, no silence can be trusted. */
  settle(end: number, hasDrops = false): void {
    if (end <= this.settledBefore) return;
    for (const plane of planesIn(this.decodablePlanes)) {
      takeBefore(this.readOf(plane), this.settledBefore);
      const unread = [this.settledBefore, ...takeBefore(this.readOf(plane), end), end];
      if (this.excusedPlanes & ~this.owedPlanes & (1 << plane)) {
        const doubtedBefore = hasDrops ? end : Math.min(end, this.failedBefore[plane] ?? 0);
        if (doubtedBefore > this.settledBefore) this.onGap(plane, this.settledBefore, doubtedBefore);
        continue;
      }
      for (let at = 0; at < unread.length; at += 2) {
        if (unread[at] < unread[at + 1]) this.onGap(plane, unread[at], unread[at + 1]);
      }
    }
    this.settledBefore = end;
  }

  private readOf(plane: number): Spans {
    return (this.read[plane] ??= []);
  }
}
