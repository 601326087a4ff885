import { Subprocess } from '../../runtime/subprocess.js';
import { type Change, failureOf, type WriteOutcome } from './changes.js';

export type DatabaseTask = { changes: Change[] } | { copyTo: string };

export interface DatabaseService {
  carryOut(task: DatabaseTask): WriteOutcome;
}

/**
 * A process that writes to the database, one task at a time, and so does all waiting for locks and for the disk. It is
 * no thread, because a failing disk can kill whoever writes. It starts with its first task, and again after its death.
 */
export class DatabaseProcess {
  private child: Subprocess<DatabaseService> | undefined;

  /** It opens only the files that have this identity. */
  constructor(
    private readonly path: string,
    private readonly identity: string,
  ) {}

  /** Never rejects. */
  async carryOut(task: DatabaseTask): Promise<WriteOutcome> {
    try {
      if (!this.child || this.child.death) this.child = this.start();
      return await this.child.call('carryOut', task);
    } catch (error) {
      return failureOf(error);
    }
  }

  async close(): Promise<void> {
    await this.child?.close();
  }

  private start(): Subprocess<DatabaseService> {
    const { path, identity } = this;
    return new Subprocess('main/campaign/store/database.child.js', 'its writing process ended', [path, identity]);
  }
}
