import type { AlarmRecord } from '../../../common/alarms/alarms.js';
import type { Connection } from './connection.js';

type Row = Omit<AlarmRecord, 'acknowledged' | 'subject'> & { subject: string | null; by: string | null; atMs: number };

const COLUMNS = `id, code, subject, severity, what, remedy, run, since_ms AS sinceMs, cleared_at_ms AS clearedAtMs,
  acknowledged_by AS "by", acknowledged_at_ms AS atMs, shelved_until_ms AS shelvedUntilMs`;

/** Every alarm that the campaign has had. */
export class AlarmStore {
  constructor(private readonly database: Connection) {}

  lastId(): number {
    return this.database.prepare<[], number>('SELECT coalesce(max(id), 0) FROM alarms').pluck().get() ?? 0;
  }

  save(alarm: AlarmRecord): void {
    const { id, code, subject, severity, what, remedy, run, sinceMs, clearedAtMs, acknowledged } = alarm;
    const values = [id, code, subject, severity, what, remedy, run, sinceMs, clearedAtMs];
    const handling = [acknowledged?.by, acknowledged?.atMs, alarm.shelvedUntilMs];
    this.database.writes.addExpendable([
      'INSERT OR REPLACE INTO alarms VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
      ...[...values, ...handling].map((value) => value ?? null),
    ]);
  }

  /** Those that were still on screen, or still shelved, when the engine last ended. */
  unfinished(nowMs: number): AlarmRecord[] {
    return this.select('cleared_at_ms IS NULL OR acknowledged_by IS NULL OR shelved_until_ms > ? ORDER BY id', nowMs);
  }

  /** Those that held at some time in the span, the newest first. */
  during(fromMs: number, toMs: number, limit: number): AlarmRecord[] {
    const where = 'since_ms <= ? AND (cleared_at_ms IS NULL OR cleared_at_ms >= ?) ORDER BY id DESC LIMIT ?';
    return this.select(where, toMs, fromMs, limit);
  }

  private select(where: string, ...values: number[]): AlarmRecord[] {
    return this.database
      .prepare<number[], Row>(`SELECT ${COLUMNS} FROM alarms WHERE ${where}`)
      .all(...values)
      .map(({ by, atMs, subject, ...rest }) => ({
        ...rest,
        subject: subject ?? undefined,
        acknowledged: by === null ? null : { by, atMs },
      }));
  }
}
