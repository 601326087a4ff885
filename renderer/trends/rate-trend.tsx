import { skipToken, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { trendBucketMs } from '../../common/alarms/alarms.js';
import { MEASUREMENTS, RATE_SERIES, storedSamples, type TrendSample } from '../../common/runs/rate-trend.js';
import type { RunRecord } from '../../common/runs/runs.js';
import { api } from '../engine/api.js';
import type { Shown } from '../engine/shown.js';
import { TrendPlot, type TrendSpec } from '../plots/trend-plot.js';

const POINTS = 600;
const NONE = [] as const;

async function samplesOf({ startedAtMs, endedAtMs, acquisition }: RunRecord): Promise<TrendSample[]> {
  const span = { fromMs: startedAtMs, toMs: endedAtMs ?? startedAtMs, points: POINTS };
  const trends = await Promise.all(
    MEASUREMENTS.map((name) => api.trends.read.query({ path: RATE_SERIES[name].path, ...span })),
  );
  const bucketMs = trendBucketMs(span.fromMs, span.toMs, POINTS);
  return storedSamples(trends, { startedAtMs, bucketMs, deadlineMs: acquisition?.trigger?.deadlineMs ?? null });
}

/**
 * The reconstruction's rates and latencies over time: as this window has watched them, or as they were stored once a run
 * has ended. Those of an analysis only tell how fast the computer was, and are not stored.
 */
export function RateTrend({ shown, spec }: { shown: Shown; spec: TrendSpec<TrendSample> }): ReactNode {
  const { kind, title, origin, trend, endedRun } = shown;
  const { data, error, isLoading } = useQuery({
    queryKey: ['run-rates', endedRun?.run, endedRun?.endedAtMs],
    queryFn: endedRun ? () => samplesOf(endedRun) : skipToken,
    gcTime: 0,
  });
  if (kind === 'analysis' && trend.length === 0) return null;
  const emptyReason = endedRun
    ? (error?.message ?? (isLoading ? 'Loading…' : 'No trend of this was recorded during the run'))
    : 'A trend needs a few seconds of data while this window is open';
  const samples = endedRun ? (data ?? NONE) : trend;
  return <TrendPlot spec={spec} samples={samples} origin={`${title}, ${origin}`} emptyReason={emptyReason} />;
}
