import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../../common/text/errors.js';
import { keepNewestBackup } from './backups.js';
import type { CampaignFolder } from './campaign-folder.js';
import { FileLock } from './file-lock.js';
import { MIGRATIONS } from './migrations.js';
import Database from 'better-sqlite3';

const BUSY_WAIT_MS = 60_000;
const JOINED_WAIT_MS = 100;

/** Opens the campaign's database, creating it or bringing it up to this release's version. */
export function openDatabase(folder: CampaignFolder, migrations: readonly string[] = MIGRATIONS): Database.Database {
  // Several commands may start at once, and neither a backup nor the switch to WAL fits in a transaction.
  const lock = FileLock.acquire(folder.lock('migration'), BUSY_WAIT_MS);
  if (!lock) throw new Error(`${folder.database}: another process is still migrating it. Try again when it is done.`);
  let database: Database.Database | undefined;
  try {
    if (!existsSync(folder.database)) keepNewestBackup(folder);
    database = new Database(folder.database, { timeout: BUSY_WAIT_MS });
    migrate(database, folder, migrations);
    database.pragma('journal_mode = WAL');
    database.pragma('synchronous = FULL');
    database.pragma('foreign_keys = ON');
    return withFunctions(database);
  } catch (error) {
    database?.close();
    if (error instanceof Database.SqliteError && /^SQLITE_(NOTADB|CORRUPT|CANTOPEN)/.test(error.code)) {
      const remedy =
        'Restore it from a backup, move it away and run "beamdesk rebuild", or name another folder with --data';
      throw new InputError(folder.database, `cannot be read (${error.message})`, remedy);
    }
    throw error;
  } finally {
    lock.release();
  }
}

/** A further connection for a thread of the engine, which has created and migrated the database. */
export function joinDatabase(folder: CampaignFolder): Database.Database {
  return withFunctions(new Database(folder.database, { fileMustExist: true, timeout: JOINED_WAIT_MS }));
}

export function needsMigration(folder: CampaignFolder): boolean {
  const database = joinDatabase(folder);
  try {
    return (database.pragma('user_version', { simple: true }) as number) < MIGRATIONS.length;
  } finally {
    database.close();
  }
}

/** The SQL function `fold`: SQLite's own `lower` knows ASCII only. */
export const fold = (text: unknown): string => String(text).normalize().toLowerCase();

function withFunctions(database: Database.Database): Database.Database {
  return database.function('fold', { deterministic: true }, fold);
}

function migrate(database: Database.Database, folder: CampaignFolder, migrations: readonly string[]): void {
  const version = database.pragma('user_version', { simple: true }) as number;
  if (version === migrations.length) return;
  if (version > migrations.length) {
    const problem = `a newer Beamdesk wrote it (format ${version}; this release reads up to ${migrations.length})`;
    throw new InputError(folder.database, problem, 'Update Beamdesk, or name another folder with --data');
  }
  if (version > 0) {
    mkdirSync(folder.backups, { recursive: true });
    database.prepare('VACUUM INTO ?').run(join(folder.backups, `campaign-format${version}-${Date.now()}.sqlite`));
  }
  database.transaction(() => {
    for (const step of migrations.slice(version)) database.exec(step);
    database.pragma(`user_version = ${migrations.length}`);
  })();
}
