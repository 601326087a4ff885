import type { AlarmCondition } from '../../../../common/devices/devices.js';
import type { EventPart } from '../../../formats/eudaq/event-part.js';
import { MissingEvents } from '../../../formats/eudaq/missing-events.js';
import type { RunBuilder } from '../../../formats/eudaq/run-builder.js';
import type { OnAssigned, Stream } from '../../../formats/eudaq/stream.js';
import type { HitSink } from '../building/decoder.js';

/** Hands the hits of built events to the telescope, and tells it up to when they are complete. */
export interface HitFeed {
  take: OnAssigned;
  /** After each packet. `hasDrops`: events of about now may have been dropped on their way. */
  advance(hasDrops: boolean): void;
  flush(hasDrops: boolean): void;
  conditions?(): AlarmCondition[];
}

/** A hit's time is its trigger's number. */
export class TriggeredFeed implements HitFeed {
  private readonly missing: MissingEvents;

  constructor(
    private readonly builder: RunBuilder,
    private readonly sink: HitSink,
  ) {
    this.missing = new MissingEvents(builder.decoder.decodablePlanes, (...gap) => this.sink.addGap?.(...gap));
  }

  take(part: EventPart, triggers: readonly number[], stream?: Stream, ranges?: number[]): void {
    if (!stream) return;
    this.missing.note(part, triggers, stream);
    const { doubles, words } = part.hits;
    triggers.forEach((trigger, index) => {
      const [first, end] = ranges ? [ranges[2 * index], ranges[2 * index + 1]] : [part.firstHit, part.endHit];
      for (let slot = first; slot < end; slot++) doubles[2 * slot] = trigger;
      this.sink.add(doubles, words, first, end);
    });
  }

  advance(hasDrops: boolean): void {
    const { completeBefore } = this.builder;
    this.missing.settle(completeBefore, hasDrops);
    this.sink.advance(completeBefore);
  }

  flush(hasDrops: boolean): void {
    this.missing.settle(this.builder.endTrigger, hasDrops);
  }
}
