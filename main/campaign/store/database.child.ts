import Database from 'better-sqlite3';
import { serveParent } from '../../runtime/subprocess.js';
import { applyChanges, failureOf, type WriteOutcome } from './changes.js';
import { filesOf, identityOf, refuseIfReadOnly } from './database-files.js';
import type { DatabaseService, DatabaseTask } from './database-process.js';

const BUSY_WAIT_MS = 500;

const [path, identity] = process.argv.slice(2);
let database: Database.Database | undefined;

function open(): Database.Database {
  if (identityOf(...filesOf(path)) !== identity) throw new Error(`${path} has been moved, deleted or replaced`);
  const opened = new Database(path, { fileMustExist: true, timeout: BUSY_WAIT_MS });
  opened.pragma('synchronous = FULL');
  opened.pragma('foreign_keys = ON');
  return opened;
}

function carryOut(task: DatabaseTask): WriteOutcome {
  try {
    refuseIfReadOnly(path);
    database ??= open();
    if ('changes' in task) return applyChanges(database, task.changes);
    database.prepare('VACUUM INTO ?').run(task.copyTo);
    return { refusals: [] };
  } catch (error) {
    return failureOf(error);
  }
}

serveParent({ carryOut } satisfies DatabaseService, () => database?.close());
