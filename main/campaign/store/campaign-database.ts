import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type Database from 'better-sqlite3';
import type { CampaignFolder } from './campaign-folder.js';
import { failureOf } from './changes.js';
import type { Connection } from './connection.js';
import { filesOf, identityOf, readIdentity, refuseIfReadOnly } from './database-files.js';
import { DatabaseProcess } from './database-process.js';
import { openDatabase } from './database.js';
import { WriteQueue } from './write-queue.js';

/** Writers never hold up a read. Only another program's recovery of the database does, for a moment. */
const READ_WAIT_MS = 50;
const CLOSING_WAIT_MS = { brief: 3000, forAHolder: 30_000 };

interface Opened {
  reading: Database.Database;
  writing: DatabaseProcess;
  identity: string;
}

/** The database as the thread that controls the detector may use it: it only reads, and another process writes. */
export class CampaignDatabase extends EventEmitter<{ reopened: [] }> implements Connection {
  readonly writes = new WriteQueue((changes) => {
    if (this.isRestoring) return failureOf('it is being restored');
    return (this.lastWrite = this.opened.writing.carryOut({ changes }));
  });
  private opened: Opened;
  private lastWrite: Promise<unknown> | undefined;
  private isRestoring = false;

  constructor(private readonly folder: CampaignFolder) {
    super();
    this.opened = this.open();
  }

  readonly prepare: Connection['prepare'] = (sql) => {
    refuseIfReadOnly(this.folder.database);
    return this.opened.reading.prepare(sql);
  };

  /** False once one of its files has been deleted or replaced. Whatever is written then ends with the engine. */
  async isInPlace(): Promise<boolean> {
    return (await readIdentity(...filesOf(this.folder.database))) === this.opened.identity;
  }

  /** Writes go on meanwhile. */
  async copyTo(path: string): Promise<void> {
    const copying = new DatabaseProcess(this.folder.database, this.opened.identity);
    const outcome = await copying.carryOut({ copyTo: path });
    await copying.close();
    if ('failure' in outcome) throw new Error(outcome.failure.message);
  }

  /** Writes the database anew from the files that are still open. Returns where one that had its place has gone. */
  async restore(): Promise<string | undefined> {
    const { database, backups } = this.folder;
    const [draft, aside] = [`${database}.new`, join(backups, `displaced-${Date.now()}.sqlite`)];
    this.isRestoring = true;
    try {
      await this.lastWrite;
      await rm(draft, { force: true });
      await this.opened.reading.backup(draft);
      const isDisplacing = existsSync(database);
      if (isDisplacing) await mkdir(backups, { recursive: true });
      for (const [at, path] of filesOf(database).entries()) {
        if (isDisplacing && existsSync(path)) await rename(path, filesOf(aside)[at]);
        else await rm(path, { force: true });
      }
      await rename(draft, database);
      // SQLite leaves the new files alone when it closes a database that has moved.
      const old = this.opened;
      this.opened = this.open();
      this.emit('reopened');
      old.reading.close();
      await old.writing.close();
      return isDisplacing ? aside : undefined;
    } finally {
      this.isRestoring = false;
    }
  }

  /** Throws, once all is closed, if more than trends, alarms and log could not be stored. */
  async close(): Promise<void> {
    const { writes } = this;
    const isStored = await writes.caughtUp(writes.delayMs + CLOSING_WAIT_MS.brief);
    // A slow disk or a holder will probably let the rest through; a full disk will not.
    if (!isStored && writes.essential > 0 && writes.failure?.isHeld !== false) {
      await writes.caughtUp(writes.delayMs + CLOSING_WAIT_MS.forAHolder);
    }
    const { essential, failure } = writes;
    writes.close();
    // The last to close writes the journal back, and that should not be this process.
    this.opened.reading.close();
    await this.opened.writing.close();
    if (essential === 0) return;
    throw new Error(
      `The last changes could not be written to ${this.folder.database} (${failure?.message ?? 'its disk is too slow'}). ` +
        'Mend that. Then "beamdesk rebuild" enters any run that is missing; make other changes again.',
    );
  }

  private open(): Opened {
    const { database } = this.folder;
    const reading = openDatabase(this.folder);
    reading.pragma('query_only = ON');
    // The first read makes the journal's files.
    reading.pragma('user_version');
    reading.pragma(`busy_timeout = ${READ_WAIT_MS}`);
    const identity = identityOf(...filesOf(database));
    return { reading, identity, writing: new DatabaseProcess(database, identity) };
  }
}
