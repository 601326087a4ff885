import type Database from 'better-sqlite3';
import type { LogEntry } from '../../common/alarms.js';
import type { WriteQueue } from './write-queue.js';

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
  constructor(
    private readonly database: Database.Database,
    private readonly writes: WriteQueue,
  ) {}

  add(level: LogEntry['level'], source: string, text: string, run: number | null = null, atMs = Date.now()): void {
    this.writes.add(() =>
      this.database
        .prepare('INSERT INTO log (at_ms, level, source, text, run) VALUES (?, ?, ?, ?, ?)')
        .run(atMs, level, source, text, run),
    );
  }

  /** The newest first. */
  list({ run, fromMs = 0, toMs = Number.MAX_SAFE_INTEGER, search = '', limit }: LogQuery): LogEntry[] {
    this.writes.flush();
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
