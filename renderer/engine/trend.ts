import type { AnalysisSnapshot } from '../../common/review/analysis.js';

/** What a run and an analysis both report. */
type Report = Pick<AnalysisSnapshot, 'elapsedS' | 'summary' | 'trigger'> & { pass?: number };

/** Rates are per second of real time since the sample before, and null where there is nothing to compare with. */
export interface TrendSample {
  elapsedS: number;
  pass: number;
  tracks: number;
  frames: number;
  deadlineMisses: number;
  tracksHz: number | null;
  framesHz: number | null;
  deadlineMissesHz: number | null;
  latencyP50Ms: number | null;
  latencyP99Ms: number | null;
  deadlineMs: number | null;
  ringFillPercent: number | null;
  batches: number;
  eventsPerBatch: number | null;
}

const SAMPLE_PERIOD_S = 1;
export const MAX_SAMPLES = 3600;

/** Adds a sample if one is due, and forgets the oldest, so that a window left open does not grow. */
export function extendTrend(
  trend: readonly TrendSample[],
  report: Report,
  isTracking: boolean,
): readonly TrendSample[] {
  const { elapsedS, pass = 0, summary, trigger } = report;
  const last = trend.at(-1);
  if (last && elapsedS - last.elapsedS < SAMPLE_PERIOD_S) return trend;

  const counts = {
    tracks: summary?.tracks ?? 0,
    frames: summary?.frames ?? trigger?.events ?? 0,
    deadlineMisses: trigger?.deadlineMisses ?? 0,
    batches: trigger?.batches ?? 0,
  };
  // Counts start afresh with each pass, and stand still during an alignment.
  const rateHz = (name: keyof typeof counts): number | null =>
    last?.pass === pass && isTracking && counts[name] >= last[name]
      ? (counts[name] - last[name]) / (elapsedS - last.elapsedS)
      : null;
  const latency = isTracking && trigger?.latency.total.count ? trigger.latency.total : null;
  const [framesHz, batchesHz] = [rateHz('frames'), rateHz('batches')];
  const sample: TrendSample = {
    elapsedS,
    pass,
    ...counts,
    tracksHz: rateHz('tracks'),
    framesHz,
    eventsPerBatch: framesHz !== null && batchesHz ? framesHz / batchesHz : null,
    deadlineMissesHz: rateHz('deadlineMisses'),
    latencyP50Ms: latency?.p50Ms ?? null,
    latencyP99Ms: latency?.p99Ms ?? null,
    deadlineMs: trigger?.deadlineMs ?? null,
    ringFillPercent: isTracking && trigger ? 100 * trigger.ringFill : null,
  };
  return [...trend.slice(1 - MAX_SAMPLES), sample];
}
