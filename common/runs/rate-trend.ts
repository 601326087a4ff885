import type { Trend, TrendSeries } from '../alarms/alarms.js';
import type { AcquisitionStatus } from './acquisition.js';
import { foundIn } from './sampling.js';

/** What a run and an analysis both report. */
type Report = Pick<AcquisitionStatus, 'elapsedS' | 'summary' | 'figures' | 'trigger'> & { pass?: number };

/** The series under which the engine stores each measurement of a run's samples. */
export const RATE_SERIES = {
  tracksHz: { path: 'run.analysed_track_rate', title: 'Tracks analysed', unit: 'Hz' },
  framesHz: { path: 'run.analysed_event_rate', title: 'Events analysed', unit: 'Hz' },
  deadlineMissesHz: { path: 'run.deadline_miss_rate', title: 'Deadline misses', unit: 'Hz' },
  latencyP50Ms: { path: 'run.latency_p50', title: 'Latency in the run, median', unit: 'ms' },
  latencyP99Ms: { path: 'run.latency_p99', title: 'Latency in the run, 99th percentile', unit: 'ms' },
  ringFillPercent: { path: 'run.ring_fill', title: 'Packet ring in use', unit: '%' },
  eventsPerBatch: { path: 'run.batch_events', title: 'Events per batch', unit: '' },
} satisfies Record<string, TrendSeries>;

export type Measurement = keyof typeof RATE_SERIES;
export const MEASUREMENTS = Object.keys(RATE_SERIES) as Measurement[];

/** Rates are per second of real time since the sample before, and null where there is nothing to compare with. */
export interface TrendSample extends Record<Measurement, number | null> {
  elapsedS: number;
  deadlineMs: number | null;
}

type Count = 'tracks' | 'frames' | 'deadlineMisses' | 'batches';

/** With the counts that the next sample's rates start from. */
export type CountedSample = TrendSample & Record<Count, number | null> & { pass: number };

const SAMPLE_PERIOD_S = 1;
export const MAX_SAMPLES = 3600;

export function sampleAfter(last: CountedSample | undefined, report: Report, isTracking: boolean): CountedSample {
  const { elapsedS, pass = 0, summary, trigger } = report;
  const counts = {
    tracks: foundIn(report, 'tracks'),
    frames: summary?.frames ?? trigger?.events ?? null,
    deadlineMisses: trigger?.deadlineMisses ?? null,
    batches: trigger?.batches ?? null,
  };
  // Counts start afresh with each pass, and stand still during an alignment.
  const rateHz = (name: Count): number | null => {
    if (last?.pass !== pass || !isTracking || elapsedS <= last.elapsedS) return null;
    const [before, now] = [last[name], counts[name]];
    return before !== null && now !== null && now >= before ? (now - before) / (elapsedS - last.elapsedS) : null;
  };
  const latency = isTracking && trigger?.latency.total.count ? trigger.latency.total : null;
  const [framesHz, batchesHz] = [rateHz('frames'), rateHz('batches')];
  return {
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
}

/** Adds a sample if one is due, and forgets the oldest, so that a window left open does not grow. */
export function extendTrend(
  trend: readonly CountedSample[],
  report: Report,
  isTracking: boolean,
): readonly CountedSample[] {
  const last = trend.at(-1);
  if (last && report.elapsedS - last.elapsedS < SAMPLE_PERIOD_S) return trend;
  return [...trend.slice(1 - MAX_SAMPLES), sampleAfter(last, report, isTracking)];
}

/** A stored run's samples, from its series in the order of `MEASUREMENTS`, read in buckets of `bucketMs`. */
export function storedSamples(
  trends: readonly Trend[],
  { startedAtMs, bucketMs, deadlineMs }: { startedAtMs: number; bucketMs: number; deadlineMs: number | null },
): TrendSample[] {
  const nothing = Object.fromEntries(MEASUREMENTS.map((name) => [name, null])) as Record<Measurement, null>;
  const samples = new Map<number, TrendSample>();
  trends.forEach(({ atMs, mean }, series) =>
    atMs.forEach((timeMs, point) => {
      const bucket = Math.floor((timeMs - startedAtMs) / bucketMs);
      const sample = samples.get(bucket) ?? { ...nothing, elapsedS: (timeMs - startedAtMs) / 1000, deadlineMs };
      samples.set(bucket, { ...sample, [MEASUREMENTS[series]]: mean[point] });
    }),
  );
  return [...samples.values()].sort((a, b) => a.elapsedS - b.elapsedS);
}
