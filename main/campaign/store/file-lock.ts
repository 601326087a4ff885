import Database from 'better-sqlite3';

/**
 * A lock between processes that the system releases when its holder dies, however it dies.
 * It is an exclusive transaction on an empty SQLite file, because Node has no `flock`.
 */
export class FileLock {
  private constructor(private readonly database: Database.Database) {}

  /** Null if another holder still has it after `waitMs`, during which the thread is blocked. */
  static acquire(path: string, waitMs = 0): FileLock | null {
    const database = new Database(path, { timeout: waitMs });
    try {
      database.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
      return new FileLock(database);
    } catch (error) {
      database.close();
      if (error instanceof Database.SqliteError && error.code === 'SQLITE_BUSY') return null;
      throw error;
    }
  }

  release(): void {
    this.database.close();
  }
}
