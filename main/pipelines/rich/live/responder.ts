import type { RichLiveSettings } from '../../../../common/rich/rich-live.js';
import { NO_WORDS } from '../../../dataplane/pieced-input.js';
import type { DecidedBatch } from '../../../dataplane/pipeline.js';
import { INDEX_ENTRY } from '../../../formats/na62/fragment-index.js';
import type { SendDatagram } from '../../../formats/link-format.js';
import { type DecidedEvents, MtpWriter, PRIMITIVE } from '../../../formats/na62/mtp.js';
import { mergedOf } from '../building/merged-batch.js';
import { DECISION_SHIFT, FLAG } from '../layout.js';
import { ArrivalCursor } from './arrival-cursor.js';

/** One primitive for every event: accepted or not, late or not, and its number of rings. */
export class RichResponder {
  private readonly writer = new MtpWriter({
    timestampStrideWords: INDEX_ENTRY.size,
    acceptedShift: FLAG.accepted,
    detailShift: DECISION_SHIFT.rings,
    detailMask: 15,
  });
  private readonly arrivals: ArrivalCursor;
  private readonly lateBits: number;
  private readonly segment: DecidedEvents = {
    count: 0,
    timestamps: NO_WORDS,
    timestampsAt: 0,
    decisions: NO_WORDS,
    decisionsAt: 0,
    lateBits: 0,
  };

  constructor(latePolicy: RichLiveSettings['latePolicy'], deadlineMs: number) {
    this.arrivals = new ArrivalCursor(deadlineMs);
    this.lateBits = PRIMITIVE.late | (latePolicy === 'accept' ? PRIMITIVE.accepted : 0);
  }

  respond(batch: DecidedBatch, send: SendDatagram): void {
    const { segments, segmentEvents, entryMemories, entryWords } = mergedOf(batch);
    const { segment, arrivals, writer } = this;
    arrivals.open(batch);
    segment.decisions = batch.resultRoom;
    for (let index = 0, first = 0; index < segments; first += segmentEvents[index++]) {
      segment.count = segmentEvents[index];
      segment.timestamps = entryMemories[index];
      segment.timestampsAt = entryWords[index] + INDEX_ENTRY.timestamp;
      segment.decisionsAt = first;
      segment.lateBits = arrivals.isLate(first) ? this.lateBits : 0;
      writer.add(segment, send);
    }
    writer.flush(send);
  }
}
