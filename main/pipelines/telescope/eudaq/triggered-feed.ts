import type { AlarmCondition } from '../../../../common/devices/devices.js';
import type { Geometry } from '../../../../common/geometry/geometry.js';
import type { EventPart } from '../../../formats/eudaq/event-part.js';
import { MissingEvents } from '../../../formats/eudaq/missing-events.js';
import { OwnStamp } from '../../../formats/eudaq/own-stamp.js';
import type { RunBuilder } from '../../../formats/eudaq/run-builder.js';
import type { OnAssigned, Stream } from '../../../formats/eudaq/stream.js';
import { HeldHits } from './held-hits.js';
import type { StepWatch } from './step-watch.js';

/** Hands the hits of built events to the telescope, and tells it up to when they are complete. */
export interface HitFeed {
  take: OnAssigned;
  /** After each packet. `hasDrops`: events of about now may have been dropped on their way. */
  advance(hasDrops: boolean): void;
  flush(hasDrops: boolean): void;
  conditions?(): AlarmCondition[];
}

/** A hit's time is its trigger's number, with its own time as the fraction if it has one. */
export class TriggeredFeed implements HitFeed {
  private readonly missing: MissingEvents;
  private readonly held: HeldHits;
  private readonly ownStamps = new WeakMap<Stream, OwnStamp>();
  private readonly timeOfTrigger = (trigger: number): number => this.builder.triggerTimeNs(trigger);

  constructor(
    private readonly builder: RunBuilder,
    private readonly sink: StepWatch,
    geometry: Geometry,
  ) {
    this.held = new HeldHits(geometry);
    this.missing = new MissingEvents(builder.decoder.decodablePlanes, (...gap) => this.sink.addGap(...gap));
  }

  take(part: EventPart, triggers: readonly number[], stream?: Stream, ranges?: number[]): void {
    if (!stream) return;
    this.missing.note(part, triggers, stream);
    const { doubles, words } = part.hits;
    if (!this.ownStamps.has(stream)) this.ownStamps.set(stream, new OwnStamp());
    const shiftNs = stream.settings.timeOffsetNs - this.ownStamps.get(stream)!.zeroNs(part, stream);
    triggers.forEach((trigger, index) => {
      const [first, end] = ranges ? [ranges[2 * index], ranges[2 * index + 1]] : [part.firstHit, part.endHit];
      if (!Number.isNaN(shiftNs))
        return this.held.hold(trigger, stream.name, part.hits.part(first, end - first), shiftNs);
      for (let slot = first; slot < end; slot++) doubles[2 * slot] = trigger;
      this.sink.add(doubles, words, first, end);
    });
  }

  advance(hasDrops: boolean): void {
    const { completeBefore } = this.builder;
    this.release(completeBefore);
    this.missing.settle(completeBefore, hasDrops);
    this.sink.advance(completeBefore);
  }

  flush(hasDrops: boolean): void {
    this.release(Infinity);
    this.missing.settle(this.builder.endTrigger, hasDrops);
  }

  private release(end: number): void {
    for (const { sender, hits } of this.held.release(end, this.timeOfTrigger)) {
      this.sink.sender = sender;
      this.sink.add(hits.doubles, hits.words, 0, hits.count);
    }
  }
}
