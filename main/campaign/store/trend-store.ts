import { type Trend, type TrendSeries, trendBucketMs } from '../../../common/alarms/alarms.js';
import type { RunListing } from '../../../common/runs/runs.js';
import type { Statement } from './changes.js';
import type { Connection } from './connection.js';

export const TRACK_RATE_SERIES: TrendSeries = { path: 'run.track_rate', title: 'Track rate', unit: 'Hz' };

/** Read-backs and rates over time. */
export class TrendStore {
  constructor(private readonly database: Connection) {}

  /** A value that is not known leaves a gap. */
  add(atMs: number, samples: (TrendSeries & { value: number | null })[]): void {
    const known = samples.filter(({ value }) => Number.isFinite(value));
    if (known.length === 0) return;
    this.database.writes.addExpendable(
      ...known.flatMap(({ path, title, unit, value }): Statement[] => [
        ['INSERT OR IGNORE INTO trend_series (path, title, unit) VALUES (?, ?, ?)', path, title, unit],
        ['INSERT OR REPLACE INTO trend_samples SELECT id, ?, ? FROM trend_series WHERE path = ?', atMs, value, path],
      ]),
    );
  }

  series(): TrendSeries[] {
    return this.database.prepare<[], TrendSeries>('SELECT path, title, unit FROM trend_series ORDER BY path').all();
  }

  /** Those that have a sample in the span. */
  seriesDuring(fromMs: number, toMs: number): TrendSeries[] {
    return this.database
      .prepare<[number, number], TrendSeries>(
        `SELECT path, title, unit FROM trend_series
         WHERE EXISTS (SELECT 1 FROM trend_samples WHERE series_id = id AND at_ms BETWEEN ? AND ?) ORDER BY path`,
      )
      .all(fromMs, toMs);
  }

  /** Those that were recorded during a run. One that is still going has no end yet; one that was never closed has no span. */
  seriesOfRun({ status, startedAtMs, endedAtMs, tracks }: RunListing): TrendSeries[] {
    const toMs = endedAtMs ?? (status === 'running' ? Date.now() : startedAtMs);
    // Version 0.1 stored 0 Hz where it measured no track rate.
    const isMeasured =
      status === 'running' || tracks === 0 || this.read(TRACK_RATE_SERIES.path, startedAtMs, toMs, 1).max[0] > 0;
    return this.seriesDuring(startedAtMs, toMs).filter(({ path }) => isMeasured || path !== TRACK_RATE_SERIES.path);
  }

  /** In at most `points` equal buckets. Each keeps its extremes, so that a brief trip still shows in a week's trend. */
  read(path: string, fromMs: number, toMs: number, points: number): Trend {
    const bucketMs = trendBucketMs(fromMs, toMs, points);
    const rows = this.database
      .prepare<object, number[]>(
        `SELECT avg(at_ms), avg(value), min(value), max(value) FROM trend_samples
         WHERE series_id = (SELECT id FROM trend_series WHERE path = @path) AND at_ms BETWEEN @fromMs AND @toMs
         GROUP BY CAST((at_ms - @fromMs) / @bucketMs AS INTEGER) ORDER BY 1`,
      )
      .raw()
      .all({ path, fromMs, toMs, bucketMs });
    const [atMs, mean, min, max] = [0, 1, 2, 3].map((column) => rows.map((row) => row[column]));
    return { atMs, mean, min, max };
  }
}
