import type { TrendStore } from '../../campaign/store/trend-store.js';
import { BEAM_SHARE } from '../alarms/beam-share.js';
import type { BeamGap, Span } from './beam-time.js';

/** Each sample of a week is read by itself. Beyond that, they are averaged. */
const MAX_SAMPLES = 310_000;
/** A run's first and last seconds have no sample of their own, and go by the nearest. */
const REACH_MS = 5000;

/** When the beam was off, by the stored trend. A sample is a share of time; older campaigns hold only 0 and 1. */
export function beamGaps(trends: Pick<TrendStore, 'read'>, shift: Span): BeamGap[] {
  const [fromMs, toMs] = [shift[0] - REACH_MS, shift[1] + REACH_MS];
  const buckets = Math.min(MAX_SAMPLES, Math.ceil((toMs - fromMs + 1) / BEAM_SHARE.spanMs));
  const reachMs = Math.max(REACH_MS, (toMs - fromMs) / buckets);
  const { atMs, mean } = trends.read('run.beam', fromMs, toMs, buckets);
  const lagMs = BEAM_SHARE.delayMs + BEAM_SHARE.spanMs / 2;
  return atMs.flatMap((timeMs, index): BeamGap[] => {
    if (mean[index] >= 1) return [];
    const beforeMs = Math.min(reachMs, (timeMs - (atMs[index - 1] ?? -Infinity)) / 2);
    const afterMs = Math.min(reachMs, ((atMs[index + 1] ?? Infinity) - timeMs) / 2);
    return [[timeMs - lagMs - beforeMs, timeMs - lagMs + afterMs, 1 - mean[index]]];
  });
}
