import type { Scan, ScanHeader, ScanListing, ScanPoint } from '../../../common/procedures/scans.js';
import type { Statement } from './changes.js';
import { type Connection, idCounter } from './connection.js';
import { Unwritten } from './unwritten.js';

/** Scans and their points. Reads see the changes that still wait to be written. */
export class ScanStore {
  private readonly nextId: () => number;
  private readonly unwritten = new Unwritten<Scan>();

  constructor(private readonly database: Connection) {
    this.nextId = idCounter(database, 'scans');
  }

  add(draft: Omit<Scan, 'id'>): Scan {
    const scan = { ...draft, id: this.nextId() };
    this.save(scan, ...scan.points.keys());
    return scan;
  }

  /** Stores the header and these points. */
  save(scan: Scan, ...indices: number[]): void {
    scan.changedAtMs = Date.now();
    this.unwritten.keep(scan.id, scan, this.database.writes.add(...statementsOf(scan, indices)));
  }

  get(id: number): Scan | undefined {
    if (this.unwritten.get(id)) return this.unwritten.get(id);
    const json = this.database.prepare<[number], string>('SELECT header_json FROM scans WHERE id = ?').pluck().get(id);
    if (json === undefined) return undefined;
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
}

function statementsOf({ points, ...header }: Scan, indices: number[]): Statement[] {
  const upsert = `INSERT INTO scans VALUES (?, ?, ?)
                  ON CONFLICT DO UPDATE SET status = excluded.status, header_json = excluded.header_json`;
  const replace = 'INSERT OR REPLACE INTO scan_points VALUES (?, ?, ?, ?, ?)';
  return [
    [upsert, header.id, header.status, JSON.stringify(header)],
    ...indices.map((index): Statement => {
      const point = points[index];
      return [replace, header.id, index, point.status, point.result?.run ?? null, JSON.stringify(point)];
    }),
  ];
}
