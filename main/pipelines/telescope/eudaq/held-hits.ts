import type { Geometry } from '../../../../common/geometry/geometry.js';
import { PLANE_BITS } from '../../../formats/hit-packet.js';
import { Records } from '../../../formats/sources/record-store.js';
import { EventTimes } from '../../../formats/sources/times/event-times.js';
import { PlaneClocks } from '../../../formats/sources/times/plane-clocks.js';

/** The hits of one sender for one trigger. */
export interface SentHits {
  sender: string;
  hits: Records;
}

interface HeldTrigger {
  trigger: number;
  held: SentHits[];
}

/** Keeps hits that have times until their trigger is complete, since only then is the zero of their times known. */
export class HeldHits {
  /** In the order of their numbers. */
  private readonly triggers: HeldTrigger[] = [];
  private readonly clocks: PlaneClocks;
  private readonly event: EventTimes;

  constructor({ planes }: Geometry) {
    this.clocks = new PlaneClocks(planes);
    this.event = new EventTimes(planes);
  }

  /** Copies the hits, and adds `shiftNs` to their times. */
  hold(trigger: number, sender: string, { words, count }: Records, shiftNs: number): void {
    const hits = new Records(count);
    hits.words.set(words);
    hits.count = count;
    for (let slot = 0; slot < count; slot++) {
      hits.doubles[2 * slot] += shiftNs;
      this.clocks.add(words[4 * slot + 3] & PLANE_BITS, hits.doubles[2 * slot]);
    }
    const { triggers } = this;
    const at = triggers.findLastIndex((other) => other.trigger <= trigger);
    if (at >= 0 && triggers[at].trigger === trigger) triggers[at].held.push({ sender, hits });
    else triggers.splice(at + 1, 0, { trigger, held: [{ sender, hits }] });
  }

  /** Those of the triggers before `end`, in order, each with its trigger's number and its time as the fraction. */
  release(end: number, timeOfTrigger: (trigger: number) => number): SentHits[] {
    const { triggers } = this;
    let count = 0;
    while (count < triggers.length && triggers[count].trigger < end) count++;
    if (count === 0) return [];
    this.event.useClocks(this.clocks.kinds());
    return triggers.splice(0, count).flatMap((due) => this.settle(due, timeOfTrigger(due.trigger)));
  }

  private settle({ trigger, held }: HeldTrigger, triggerNs: number): SentHits[] {
    const { event } = this;
    event.count = 0;
    for (const { doubles, words, count } of held.map(({ hits }) => hits)) {
      for (let slot = 0; slot < count; slot++) event.add(words[4 * slot + 3] & PLANE_BITS, doubles[2 * slot]);
    }
    event.settle(trigger, triggerNs);
    let next = 0;
    for (const { hits } of held) {
      for (let slot = 0; slot < hits.count; slot++) hits.doubles[2 * slot] = event.values[next++];
    }
    return held;
  }
}
