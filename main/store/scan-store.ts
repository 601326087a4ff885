import type Database from 'better-sqlite3';
import type { Scan, ScanHeader, ScanListing, ScanPoint } from '../../common/scans.js';
import { WriteQueue } from './write-queue.js';

/** Scans and their points. While the disk is full, changes wait in memory and reads see them. */
export class ScanStore {
  private readonly writes: WriteQueue;
  private readonly unwritten = new Map<number, Scan>();

  constructor(private readonly database: Database.Database) {
    this.writes = new WriteQueue(database);
  }

  /** Throws if it cannot be written. */
  add(draft: Omit<Scan, 'id'>): Scan {
    const id = this.database.prepare<[], number>('SELECT coalesce(max(id), 0) + 1 FROM scans').pluck().get()!;
    const scan = { ...draft, id };
    this.database.transaction(() => this.write(scan, [...scan.points.keys()]))();
    return scan;
  }

  /** Stores the header and these points. False if that has to wait. */
  save(scan: Scan, ...indices: number[]): boolean {
    scan.changedAtMs = Date.now();
    this.unwritten.set(scan.id, scan);
    this.writes.add(() => this.write(scan, indices));
    return this.flush();
  }

  flush(): boolean {
    if (!this.writes.flush()) return false;
    this.unwritten.clear();
    return true;
  }

  get(id: number): Scan | undefined {
    const json = this.database.prepare<[number], string>('SELECT header_json FROM scans WHERE id = ?').pluck().get(id);
    if (this.unwritten.has(id) || json === undefined) return this.unwritten.get(id);
    const points = this.database
      .prepare<[number], string>('SELECT point_json FROM scan_points WHERE scan = ? ORDER BY position')
      .pluck()
      .all(id);
    return { ...(JSON.parse(json) as ScanHeader), points: points.map((point) => JSON.parse(point) as ScanPoint) };
  }

  /** Those that have not ended, the oldest first. */
  unfinished(): Scan[] {
    return this.database
      .prepare<[], number>("SELECT id FROM scans WHERE status NOT IN ('complete', 'aborted') ORDER BY id")
      .pluck()
      .all()
      .map((id) => this.get(id)!);
  }

  /** Newest first. */
  list(): ScanListing[] {
    return this.database
      .prepare<[], ScanListing>(
        `SELECT id, scans.status, header_json ->> 'title' AS title, header_json ->> 'author' AS author,
                header_json ->> 'createdAtMs' AS createdAtMs, sum(scan_points.status = 'done') AS done, count(*) AS points
         FROM scans JOIN scan_points ON scan = id GROUP BY id ORDER BY id DESC`,
      )
      .all()
      .map((listing) => ({ ...listing, status: this.unwritten.get(listing.id)?.status ?? listing.status }));
  }

  private write({ points, ...header }: Scan, indices: number[]): void {
    this.database
      .prepare(
        `INSERT INTO scans VALUES (?, ?, ?)
         ON CONFLICT DO UPDATE SET status = excluded.status, header_json = excluded.header_json`,
      )
      .run(header.id, header.status, JSON.stringify(header));
    const insert = this.database.prepare('INSERT OR REPLACE INTO scan_points VALUES (?, ?, ?, ?, ?)');
    for (const index of indices) {
      const point = points[index];
      insert.run(header.id, index, point.status, point.result?.run ?? null, JSON.stringify(point));
    }
  }
}
