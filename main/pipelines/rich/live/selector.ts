import { INDEX_ENTRY } from '../../../formats/na62/fragment-index.js';
import { TRIGGERED_LINK } from '../../../formats/raw/records.js';
import type { KeepPacket, Selector } from '../../live-pipeline.js';
import { mergedOf } from '../building/merged-batch.js';
import { FLAG } from '../layout.js';
import { ArrivalCursor } from './arrival-cursor.js';
import { isUnbiased, unbiasedLimit, VERDICT } from './thinning.js';

export interface SelectorOptions {
  prescale: number;
  deadlineMs: number;
}

/**
 * Tells the recorder which events to keep: the accepted ones, an unbiased sample, and the late ones, which the late
 * policy may have accepted.
 */
export function richSelector({ prescale, deadlineMs }: SelectorOptions, keep: KeepPacket): Selector {
  const arrivals = new ArrivalCursor(deadlineMs);
  const [acceptedShift, entryWords, limit] = [FLAG.accepted, INDEX_ENTRY.size, unbiasedLimit(prescale)];
  let verdicts = new Uint16Array(0);
  return (batch) => {
    const { events, segments, segmentEvents, segmentLinks, entryMemories, entryWords: entriesAt } = mergedOf(batch);
    const decisions = batch.resultRoom;
    if (verdicts.length <= VERDICT.size * segments + events)
      verdicts = new Uint16Array(2 * (VERDICT.size * segments + events));
    const out = verdicts;
    arrivals.open(batch);
    let end = 0;
    for (let segment = 0, first = 0; segment < segments; first += segmentEvents[segment++]) {
      const memory = entryMemories[segment];
      const count = segmentEvents[segment];
      const keepsAll = arrivals.isLate(first) ? 1 : 0;
      const start = end;
      end += VERDICT.size;
      for (let event = 0, at = entriesAt[segment] + INDEX_ENTRY.timestamp; event < count; event++, at += entryWords) {
        // Written in any case and then kept or not, since a branch could not be predicted.
        out[end] = event;
        end +=
          keepsAll | ((decisions[first + event] >> acceptedShift) & 1) | (isUnbiased(memory[at] | 0, limit) ? 1 : 0);
      }
      out[start + VERDICT.links] = segmentLinks[segment];
      out[start + VERDICT.events] = count;
      out[start + VERDICT.kept] = end - start - VERDICT.size;
    }
    keep(new Uint8Array(out.buffer, 0, 2 * end), TRIGGERED_LINK);
  };
}
