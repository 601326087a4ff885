import { record } from '../../dataplane/layout.js';
import { DelayHistogram } from '../../runtime/delay-histogram.js';

export const COUNTER = record('packets', 'lostPackets', 'events', 'skippedNs', 'lateEvents');

/** What one source has done in a run. Its sender writes it, and the bank reads it. */
export interface TallyMemory {
  /** By `COUNTER`. */
  counters: Float64Array;
  /** A `DelayHistogram` of events, from when their frame was due to when it had been sent. */
  lags: SharedArrayBuffer;
}

export const allocateTally = (): TallyMemory => ({
  counters: new Float64Array(new SharedArrayBuffer(8 * COUNTER.size)),
  lags: new DelayHistogram().memory,
});

export function clearTally({ counters, lags }: TallyMemory): void {
  counters.fill(0);
  new DelayHistogram(lags).clear();
}

/** The answer to `RUN:LAG?`: four lags in ms, the percentage of events later than the deadline, and seconds left out. */
export function lagReport({ counters, lags }: TallyMemory): (number | null)[] {
  const histogram = new DelayHistogram(lags);
  const latePercent = histogram.total > 0 ? (100 * counters[COUNTER.lateEvents]) / histogram.total : null;
  return [...histogram.summaryMs(), latePercent, counters[COUNTER.skippedNs] / 1e9];
}
