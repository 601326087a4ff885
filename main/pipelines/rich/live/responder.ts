import type { RichLiveSettings } from '../../../../common/rich/rich-live.js';
import { INDEX_ENTRY } from '../../../formats/na62/fragment-index.js';
import { MtpWriter, PRIMITIVE } from '../../../formats/na62/mtp.js';
import type { LivePipeline } from '../../live-pipeline.js';
import { mergedOf } from '../building/merged-batch.js';
import { DECISION_SHIFT, FLAG } from '../layout.js';
import { ArrivalCursor } from './arrival-cursor.js';

/** One primitive for every event: accepted or not, late or not, and its number of rings. */
export function richResponder(latePolicy: RichLiveSettings['latePolicy'], deadlineMs: number): LivePipeline['respond'] {
  const writer = new MtpWriter();
  const arrivals = new ArrivalCursor(deadlineMs);
  const { accepted } = PRIMITIVE;
  const lateBits = PRIMITIVE.late | (latePolicy === 'accept' ? accepted : 0);
  const [acceptedShift, ringsShift, entryWords] = [FLAG.accepted, DECISION_SHIFT.rings, INDEX_ENTRY.size];
  let [timestampRoom, idRoom] = [new Int32Array(0), new Int32Array(0)];
  return (batch, send) => {
    const { events, segments, segmentEvents, entryMemories, entryWords: entriesAt } = mergedOf(batch);
    const decisions = batch.resultRoom;
    if (idRoom.length < events) [timestampRoom, idRoom] = [new Int32Array(2 * events), new Int32Array(2 * events)];
    const timestamps = timestampRoom;
    const ids = idRoom;
    arrivals.open(batch);
    for (let segment = 0, event = 0; segment < segments; segment++) {
      const memory = entryMemories[segment];
      const end = event + segmentEvents[segment];
      const isLate = arrivals.isLate(event);
      for (let at = entriesAt[segment] + INDEX_ENTRY.timestamp; event < end; event++, at += entryWords) {
        const decision = decisions[event];
        // Without a branch, which could not be predicted.
        const verdict = isLate ? lateBits : ((decision >> acceptedShift) & 1) * accepted;
        timestamps[event] = memory[at];
        ids[event] = verdict | ((decision >> ringsShift) & 15);
      }
    }
    writer.write(timestamps, ids, events, send);
  };
}
