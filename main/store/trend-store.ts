import type Database from 'better-sqlite3';
import type { Trend, TrendSeries } from '../../common/alarms.js';
import type { WriteQueue } from './write-queue.js';

/** Read-backs and rates over time. */
export class TrendStore {
  constructor(
    private readonly database: Database.Database,
    private readonly writes: WriteQueue,
  ) {}

  /** A value that is not known leaves a gap. */
  add(atMs: number, samples: (TrendSeries & { value: number | null })[]): void {
    const known = samples.filter(({ value }) => Number.isFinite(value));
    if (known.length === 0) return;
    this.writes.add(() => {
      const declare = this.database.prepare('INSERT OR IGNORE INTO trend_series (path, title, unit) VALUES (?, ?, ?)');
      const insert = this.database.prepare(
        'INSERT OR REPLACE INTO trend_samples SELECT id, ?, ? FROM trend_series WHERE path = ?',
      );
      for (const { path, title, unit, value } of known) {
        declare.run(path, title, unit);
        insert.run(atMs, value, path);
      }
    });
  }

  series(): TrendSeries[] {
    this.writes.flush();
    return this.database.prepare<[], TrendSeries>('SELECT path, title, unit FROM trend_series ORDER BY path').all();
  }

  /** In at most `points` equal buckets. Each keeps its extremes, so that a brief trip still shows in a week's trend. */
  read(path: string, fromMs: number, toMs: number, points: number): Trend {
    this.writes.flush();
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
