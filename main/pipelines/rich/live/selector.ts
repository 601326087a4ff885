import type { DecidedBatch } from '../../../dataplane/pipeline.js';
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
  const limit = unbiasedLimit(prescale);
  let verdicts = new Uint16Array(0);
  return (batch) => {
    const { events, segments, segmentEvents, segmentLinks } = mergedOf(batch);
    if (verdicts.length <= VERDICT.size * segments + events)
      verdicts = new Uint16Array(2 * (VERDICT.size * segments + events));
    arrivals.open(batch);
    let end = 0;
    for (let segment = 0, first = 0; segment < segments; first += segmentEvents[segment++]) {
      const start = end;
      end = listKept(verdicts, start + VERDICT.size, batch, segment, first, arrivals.isLate(first) ? 1 : 0, limit);
      verdicts[start + VERDICT.links] = segmentLinks[segment];
      verdicts[start + VERDICT.events] = segmentEvents[segment];
      verdicts[start + VERDICT.kept] = end - start - VERDICT.size;
    }
    keep(new Uint8Array(verdicts.buffer, 0, 2 * end), TRIGGERED_LINK);
  };
}

/** Writes the numbers of a segment's kept events from `start` on, and returns where they end. */
function listKept(
  verdicts: Uint16Array,
  start: number,
  batch: DecidedBatch,
  segment: number,
  firstEvent: number,
  keepsAll: number,
  limit: number,
): number {
  const { segmentEvents, entryMemories, entryWords } = mergedOf(batch);
  const decisions = batch.resultRoom;
  const memory = entryMemories[segment];
  const count = segmentEvents[segment] | 0;
  const acceptedShift = FLAG.accepted | 0;
  const stride = INDEX_ENTRY.size | 0;
  let at = (entryWords[segment] + INDEX_ENTRY.timestamp) | 0;
  let end = start | 0;
  for (let event = 0; event < count; event++, at = (at + stride) | 0) {
    // Written in any case and then kept or not, since a branch could not be predicted.
    verdicts[end] = event;
    const isAccepted = (decisions[(firstEvent + event) | 0] >> acceptedShift) & 1;
    end = (end + (keepsAll | isAccepted | (isUnbiased(memory[at] | 0, limit) ? 1 : 0))) | 0;
  }
  return end;
}
