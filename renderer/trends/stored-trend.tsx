import { useIntersection } from '@mantine/hooks';
import { memo, type ReactNode, useMemo } from 'react';
import type { Trend, TrendSeries } from '../../common/alarms/alarms.js';
import { api } from '../engine/api.js';
import { live, useControl } from '../engine/live.js';
import { usePolled } from '../engine/polled.js';
import type { Shown } from '../engine/shown.js';
import { formatUnit } from '../format.js';
import { XyPlot } from '../plots/xy-plot.js';
import { type TrendGroup, trendGroups } from './trend-groups.js';
import { trendPoints, trendTable } from './trend-points.js';

const POINTS = 300;
const MIN_PERIOD_MS = 2000;
const SERIES_PERIOD_MS = 5000;
const DISPLAY_UNITS: Record<string, string | undefined> = { degC: '°C' };
/** Leakage currents lie below it, and read better in µA. */
const SMALL_CURRENT_A = 1e-3;

/** The last so many seconds, or a run that has ended. `origin` names it in exports. */
export type TrendSpan = { lastS: number } | { run: number; fromMs: number; toMs: number; origin: string };

/** That of the stored run shown, if one is; else the last so many seconds. It keeps its identity. */
export function useTrendSpan(shown: Shown | null, lastS: number): TrendSpan {
  const [record, origin] = [shown?.record, `${shown?.title}, ${shown?.origin}`];
  const ofRun = useMemo(
    () =>
      record && { run: record.run, fromMs: record.startedAtMs, toMs: record.endedAtMs ?? record.startedAtMs, origin },
    [record, origin],
  );
  const recent = useMemo(() => ({ lastS }), [lastS]);
  return ofRun ?? recent;
}

/** Of the series that were recorded in the span. */
export function useTrendGroups(span: TrendSpan): TrendGroup[] | undefined {
  const read = (): Promise<TrendSeries[]> => api.trends.series.query('run' in span ? { run: span.run } : rangeOf(span));
  const { data } = usePolled(['trend-series', span], read, 'lastS' in span && SERIES_PERIOD_MS);
  return useMemo(() => data && trendGroups(data), [data]);
}

function rangeOf(span: TrendSpan): { fromMs: number; toMs: number } {
  // The engine's clock, which a remote browser's may differ from.
  const nowMs = live.state.control!.atMs;
  return 'lastS' in span
    ? { fromMs: nowMs - 1000 * span.lastS, toMs: nowMs }
    : { fromMs: span.fromMs, toMs: span.toMs };
}

/** Stored read-backs against the time of day, with a line where a run starts or ends. */
export const StoredTrend = memo(function StoredTrend({
  group,
  span,
}: {
  group: TrendGroup;
  span: TrendSpan;
}): ReactNode {
  const { ref, entry } = useIntersection();
  const read = async (): Promise<{ fromMs: number; toMs: number; trends: Trend[]; labels: string[] }> => {
    const range = rangeOf(span);
    const trends = await Promise.all(
      group.series.map(({ path }) => api.trends.read.query({ path, ...range, points: POINTS })),
    );
    return { ...range, trends, labels: group.series.map(({ label }) => label) };
  };
  const periodMs =
    'lastS' in span && entry?.isIntersecting !== false && Math.max(MIN_PERIOD_MS, (1000 * span.lastS) / POINTS / 4);
  const { data, error } = usePolled(['trend', group, span], read, periodMs);
  const revision = useControl(({ run }) => `${run?.number}/${run?.isActive}`);
  const { data: runs } = usePolled(['run-spans', span, revision], () => api.trends.runs.query(rangeOf(span)), false);

  const plot = useMemo(() => {
    const isSmall =
      group.unit === 'A' &&
      data?.trends.every(({ min, max }) => [...min, ...max].every((value) => Math.abs(value) < SMALL_CURRENT_A));
    const unit = isSmall ? 'µA' : (DISPLAY_UNITS[group.unit] ?? formatUnit(group.unit));
    const name = group.title.split(',')[0];
    return {
      x: { title: 'Time', kind: 'time', range: data && ([data.fromMs, data.toMs] as const) } as const,
      y: { title: unit ? `${name} [${unit}]` : name },
      series: (data?.trends ?? []).map((trend, index) => ({
        label: data!.labels[index],
        shape: 'line' as const,
        points: trendPoints(trend, (data!.toMs - data!.fromMs) / POINTS, isSmall ? 1e6 : 1),
      })),
    };
  }, [data, group]);
  const layers = useMemo(() => {
    const edgesMs = (runs ?? []).flatMap(({ startedAtMs, endedAtMs }) =>
      endedAtMs === null ? [startedAtMs] : [startedAtMs, endedAtMs],
    );
    return [
      {
        label: 'Run edges',
        tone: 'quiet',
        marks: edgesMs.map((atMs) => ({ x: [atMs, atMs] as const })),
      } as const,
    ];
  }, [runs]);
  const facts = useMemo(() => {
    const numbers = [...new Set([runs?.at(0)?.run, runs?.at(-1)?.run])].filter(Boolean);
    return numbers.length > 0 ? [{ label: numbers.length > 1 ? 'Runs' : 'Run', value: numbers.join(' to ') }] : [];
  }, [runs]);
  const origin = 'run' in span ? span.origin : undefined;
  return (
    <div ref={ref} style={{ minWidth: 0 }}>
      <XyPlot
        title={group.title}
        origin={origin}
        table={() => trendTable(data?.labels ?? [], data?.trends ?? [], group.unit, origin ?? null)}
        {...plot}
        layers={layers}
        facts={facts}
        emptyReason={error?.message ?? 'Nothing was recorded in this time'}
      />
    </div>
  );
});
