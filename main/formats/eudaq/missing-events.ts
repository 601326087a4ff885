import type { OnGap } from '../gap-packet.js';
import { addSpan, type Spans, takeBefore } from '../spans.js';
import type { EventDecoder } from './event-decoder.js';
import type { Stream } from './stream.js';

const planesIn = (set: number): number[] => [...Array(32 - Math.clz32(set)).keys()].filter((at) => set & (1 << at));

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
  private settledBefore = 0;

  constructor(
    private readonly decoder: EventDecoder,
    private readonly maySkipTriggers: readonly string[],
    private readonly onGap: OnGap,
  ) {}

  /** Takes the event that the decoder holds. */
  note(triggers: readonly number[], stream: Stream | undefined): void {
    if (!stream) return;
    const { decoder } = this;
    const ownPlanes = (this.hitPlanesByStream.get(stream.name) ?? 0) | decoder.hitPlanes;
    this.hitPlanesByStream.set(stream.name, ownPlanes);
    this.hitPlanes |= ownPlanes;
    const mayBeOwn = ownPlanes | ~this.hitPlanes;
    if (stream.timedUpTo !== undefined || this.maySkipTriggers.includes(stream.name)) {
      this.excusedPlanes |= decoder.readPlanes & mayBeOwn;
    } else this.owedPlanes |= ownPlanes;
    for (const trigger of triggers) {
      for (const plane of planesIn(decoder.readPlanes & mayBeOwn)) addSpan(this.readOf(plane), trigger, trigger + 1);
      for (const plane of planesIn(decoder.failedPlanes & mayBeOwn)) this.onGap(plane, trigger, trigger + 1);
    }
  }

  /** No more events are awaited for the triggers before `end`. If some were dropped, no silence can be trusted. */
  settle(end: number, hasDrops = false): void {
    if (end <= this.settledBefore) return;
    for (const plane of planesIn(this.decoder.decodablePlanes)) {
      takeBefore(this.readOf(plane), this.settledBefore);
      const unread = [this.settledBefore, ...takeBefore(this.readOf(plane), end), end];
      if (this.excusedPlanes & ~this.owedPlanes & (1 << plane)) {
        if (hasDrops) this.onGap(plane, this.settledBefore, end);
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
