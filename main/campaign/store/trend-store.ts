import type { Trend, TrendSeries } from '../../../common/alarms/alarms.js';
import type { Statement } from './changes.js';
import type { Connection } from './connection.js';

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

  /** In at most `points` equal buckets. Each keeps its extremes, so that a brief trip still shows in a week's trend. */
  read(path: string, fromMs: number, toMs: number, points: number): Trend {
    const bucketMs = Math.max(1, Math.ceil((toMs - fromMs + 1) / points));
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
