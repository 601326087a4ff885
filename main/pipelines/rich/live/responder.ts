import type { RichLiveSettings } from '../../../../common/rich/rich-live.js';
import { MtpWriter, PRIMITIVE } from '../../../formats/na62/mtp.js';
import type { LivePipeline } from '../../live-pipeline.js';
import { EVENT, HEADER } from '../building/batch-layout.js';
import { meets, ringCountOf } from '../results.js';

/** One primitive for every event: accepted or not, late or not, and its number of rings. */
export function richResponder(latePolicy: RichLiveSettings['latePolicy'], deadlineMs: number): LivePipeline['respond'] {
  const writer = new MtpWriter();
  const lateBits = PRIMITIVE.late | (latePolicy === 'accept' ? PRIMITIVE.accepted : 0);
  return ({ input, results, arrivalRuns, runArrivalMs, runEvents, decidedMs }, send) => {
    const timestampsAt = input[HEADER.eventsAt] + EVENT.timestamp;
    for (let run = 0, event = 0; run < arrivalRuns; run++) {
      const isLate = decidedMs - runArrivalMs[run] > deadlineMs;
      for (const end = event + runEvents[run]; event < end; event++) {
        const decision = results[event];
        const verdict = isLate ? lateBits : meets(decision, 'accepted') ? PRIMITIVE.accepted : 0;
        writer.add(input[timestampsAt + EVENT.size * event], verdict | ringCountOf(decision), send);
      }
    }
    writer.flush(send);
  };
}
