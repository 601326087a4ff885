import type { LogEntry } from '../../../common/alarms/alarms.js';
import type { Connection } from './connection.js';

export interface LogQuery {
  run?: number;
  fromMs?: number;
  toMs?: number;
  /** Found anywhere in the text or the source, whatever its case. */
  search?: string;
  limit: number;
}

/** What happened and who did it, for operators. The engine's own diagnostics go to its log file. */
export class LogStore {
  constructor(private readonly database: Connection) {}

  add(level: LogEntry['level'], source: string, text: string, run: number | null = null, atMs = Date.now()): void {
    const insert = 'INSERT INTO log (at_ms, level, source, text, run) VALUES (?, ?, ?, ?, ?)';
    this.database.writes.addExpendable([insert, atMs, level, source, text, run]);
  }

  /** The newest first. */
  list({ run, fromMs = 0, toMs = Number.MAX_SAFE_INTEGER, search = '', limit }: LogQuery): LogEntry[] {
    return this.database
      .prepare<object, LogEntry>(
        `SELECT id, at_ms AS atMs, level, source, text, run FROM log
         WHERE at_ms BETWEEN @fromMs AND @toMs AND (@run IS NULL OR run = @run)
           AND instr(lower(source || ' ' || text), lower(@search)) > 0
         ORDER BY at_ms DESC, id DESC LIMIT @limit`,
      )
      .all({ run: run ?? null, fromMs, toMs, search, limit });
  }
}
