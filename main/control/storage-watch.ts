import { constants, type Dir, existsSync, opendirSync } from 'node:fs';
import { access } from 'node:fs/promises';
import type { AlarmCondition } from '../../common/devices/devices.js';
import { messageOf } from '../../common/text/errors.js';
import type { CampaignDatabase } from '../campaign/store/campaign-database.js';
import type { CampaignFolder } from '../campaign/store/campaign-folder.js';
import { identityOf, readIdentity } from '../campaign/store/database-files.js';
import { diskFreeB, readDiskFreeB } from '../campaign/store/disk.js';
import type { Announce } from './monitor.js';
import { Refusal } from './refusal.js';

/** Other commands hold the database for less, to store an analysis. */
export const ALARMING_DELAY_MS = 3000;
/** A person's change waits this long for the database before it is refused. */
const PATIENCE_MS = 10_000;
const RESTORED_HOLD_MS = 60_000;

export type OwnedDatabase = Pick<CampaignDatabase, 'prepare' | 'writes' | 'isInPlace' | 'restore' | 'copyTo'>;

/** Notices what happens to the campaign's folder and database under a running engine. It never blocks. */
export class StorageWatch {
  /** As of the last look. */
  freeB: number | null;
  /** The folder is no longer where the engine opened it. */
  isMoved = false;
  private unwritable: string | null = null;
  private restored: { atMs: number; alarm: AlarmCondition } | undefined;
  private looking: Promise<void> | undefined;
  private readonly identity: string;
  /** While it is open, no new folder can be given its identity. */
  private readonly opened: Dir;

  constructor(
    private readonly folder: CampaignFolder,
    private readonly database: OwnedDatabase,
    private readonly announce: Announce,
  ) {
    this.opened = opendirSync(folder.root);
    this.identity = identityOf(folder.root);
    this.freeB = diskFreeB(folder.root);
  }

  /** Why nothing new can be put into the folder, with the remedy; null if it can. */
  get problem(): string | null {
    const alarm = this.folderAlarm();
    return alarm && `${alarm.what} ${alarm.remedy}`;
  }

  get alarmConditions(): AlarmCondition[] {
    const isRecent = this.restored && performance.now() - this.restored.atMs < RESTORED_HOLD_MS;
    const fault = this.folderAlarm() ?? this.databaseAlarm();
    return [...(fault ? [fault] : []), ...(isRecent ? [this.restored!.alarm] : [])];
  }

  /** Never rejects. */
  look(): Promise<void> {
    return (this.looking ??= this.examine().finally(() => (this.looking = undefined)));
  }

  /** Before a change that is of no use unless it is stored. */
  async refuseUnlessWritable(): Promise<void> {
    const { writes } = this.database;
    // A look that is under way may have passed the files before they were harmed.
    await this.looking;
    await this.look();
    writes.probe();
    if (this.problem === null && (await writes.caughtUp(PATIENCE_MS))) return;
    const { what, remedy } = this.folderAlarm() ?? this.databaseAlarm() ?? { what: '', remedy: 'Try again.' };
    throw new Refusal('busy', `Nothing was changed. ${what} ${remedy}`);
  }

  async close(): Promise<void> {
    await this.look();
    await this.opened.close();
  }

  private async examine(): Promise<void> {
    const { root, raw } = this.folder;
    // In this order, a folder that moves in between is not taken for one that has lost its database.
    const hasDatabase = await this.database.isInPlace();
    this.isMoved = (await readIdentity(root)) !== this.identity;
    this.freeB = this.isMoved ? null : await readDiskFreeB(root);
    if (this.isMoved) return;
    try {
      for (const path of existsSync(raw) ? [root, raw] : [root]) await access(path, constants.W_OK);
      if (!hasDatabase && !(await this.database.isInPlace())) await this.restoreDatabase();
      this.unwritable = null;
    } catch (error) {
      this.unwritable = messageOf(error);
    }
  }

  private async restoreDatabase(): Promise<void> {
    const displaced = await this.database.restore();
    const what =
      "The campaign's database, or its -wal or -shm file, was deleted or replaced. The engine has written it anew, " +
      `and nothing is lost.${displaced ? ` The file that was in its place is now ${displaced}.` : ''}`;
    const remedy = 'Find out what did that. To restore a backup on purpose, shut the engine down first.';
    this.restored = {
      atMs: performance.now(),
      alarm: { code: 'database-restored', severity: 'warning', what, remedy },
    };
    this.announce('warning', 'engine', what);
  }

  private folderAlarm(): AlarmCondition | null {
    const { root } = this.folder;
    if (this.isMoved) {
      return {
        code: 'campaign-moved',
        severity: 'error',
        what: `The campaign's folder is no longer at ${root}, so no run can start and nothing can be saved.`,
        remedy: `Move it back. Or end the engine (process ${process.pid}), and start it on the new place with --data.`,
      };
    }
    if (this.unwritable === null) return null;
    return {
      code: 'campaign-unwritable',
      severity: 'error',
      what: `The campaign's folder cannot be written (${this.unwritable}), so no run can start and nothing can be saved.`,
      remedy: 'Check its disk and its permissions, and keep the engine running until this clears.',
    };
  }

  private databaseAlarm(): AlarmCondition | null {
    const { delayMs, failure } = this.database.writes;
    if (delayMs < ALARMING_DELAY_MS) return null;
    const meanwhile = 'Runs go on, and their entries, alarms, trends and the log are kept in memory meanwhile.';
    if (failure?.isHeld) {
      return {
        code: 'database-held',
        severity: 'warning',
        what: `Another program has held the campaign's database for ${Math.round(delayMs / 1000)} s. ${meanwhile}`,
        remedy: `Close the program that has ${this.folder.database} open, or end its transaction. Keep the engine running until this clears.`,
      };
    }
    if (!failure) {
      return {
        code: 'database-slow',
        severity: 'warning',
        what: `The campaign's disk has not taken the database's changes for ${Math.round(delayMs / 1000)} s. ${meanwhile}`,
        remedy: 'Stop other work on that disk, and keep the engine running until this clears.',
      };
    }
    return {
      code: 'database-unwritable',
      severity: 'error',
      what: `The campaign's database cannot be written (${failure.message}). ${meanwhile}`,
      remedy: 'Free disk space or mend the disk, and keep the engine running until this clears.',
    };
  }
}
