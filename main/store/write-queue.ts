import Database from 'better-sqlite3';

const MAX_WAITING = 10_000;

/** Writes that must never throw at their caller: if the disk is full they wait in memory, the newest kept. */
export class WriteQueue {
  private waiting: (() => void)[] = [];

  constructor(private readonly database: Database.Database) {}

  add(write: () => void): void {
    if (this.waiting.push(write) > MAX_WAITING) this.waiting.shift();
  }

  /** Writes all that waits in one transaction. False if the database cannot be written now. */
  flush(): boolean {
    if (this.waiting.length === 0) return true;
    if (!this.database.open) return false;
    try {
      this.database.transaction(() => this.waiting.forEach((write) => write())).immediate();
    } catch (error) {
      if (error instanceof Database.SqliteError) return false;
      throw error;
    }
    this.waiting = [];
    return true;
  }
}
