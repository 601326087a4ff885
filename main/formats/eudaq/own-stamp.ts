import { FINE_RANGE_NS } from '../fine-time.js';
import { type EventPart, MARK } from './event-part.js';
import type { Stream } from './stream.js';

/** Finds out whether the time stamp of a stream's numbered events is that of the trigger, beside the hits' own times. */
export class OwnStamp {
  /** Some hit has had another time than its event; and the earliest hit of some event has. */
  private hitsDiffer = false;
  private isApart = false;

  /**
   * What must be taken off the times of the part's hits, before the stream's offset is added, so that they count from
   * the trigger. 0 if its stamp does not tell, and NaN if its hits have no times of their own.
   */
  zeroNs(part: EventPart, stream: Stream): number {
    if (!part.has(MARK.timedHits)) return NaN;
    const stampNs = part.epochNs + part.beginNs;
    if (Number.isNaN(stampNs) || stream.isByHitTimes) return 0;
    let earliestNs = Infinity;
    for (let slot = part.firstHit; slot < part.endHit; slot++) {
      const timeNs = part.hits.doubles[2 * slot];
      earliestNs = Math.min(earliestNs, timeNs);
      this.hitsDiffer ||= timeNs !== stampNs;
    }
    this.isApart ||= earliestNs !== stampNs;
    // A stamp that is only copied to the hits, or from the first of them, would show a perfect resolution.
    if (!this.isApart) return this.hitsDiffer && !stream.isReference ? 0 : NaN;
    return Math.abs(earliestNs - stampNs) < FINE_RANGE_NS ? stampNs + stream.settings.timeOffsetNs : 0;
  }
}
