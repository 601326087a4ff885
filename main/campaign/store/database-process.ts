import { type ChildProcess, fork, type ForkOptions } from 'node:child_process';
import { compiledPath } from '../../runtime/paths.js';
import { type Change, failureOf, type WriteOutcome } from './changes.js';

export type DatabaseTask = { changes: Change[] } | { copyTo: string };

const OPTIONS: ForkOptions & { windowsHide: boolean } = {
  execArgv: [],
  serialization: 'advanced',
  stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  windowsHide: true,
};

/**
 * A process that writes to the database, one task at a time, and so does all waiting for locks and for the disk. It is
 * no thread, because a failing disk can kill whoever writes. It starts with its first task, and again after its death.
 */
export class DatabaseProcess {
  private running: { child: ChildProcess; ended: Promise<WriteOutcome> } | undefined;
  private answer: (outcome: WriteOutcome) => void = () => {};

  /** It opens only the files that have this identity. */
  constructor(
    private readonly path: string,
    private readonly identity: string,
  ) {}

  /** Never rejects. */
  carryOut(task: DatabaseTask): Promise<WriteOutcome> {
    return new Promise((resolve) => {
      this.answer = resolve;
      try {
        (this.running ??= this.start()).child.send(task, () => {});
      } catch (error) {
        resolve(failureOf(error));
      }
    });
  }

  async close(): Promise<void> {
    const { running } = this;
    if (running?.child.connected) running.child.disconnect();
    await running?.ended;
  }

  private start(): NonNullable<typeof this.running> {
    const child = fork(compiledPath('main/campaign/store/database.child.js'), [this.path, this.identity], OPTIONS);
    child.on('message', (outcome: WriteOutcome) => this.answer(outcome));
    const ended = new Promise<WriteOutcome>((resolve) => {
      child.on('error', (error) => resolve(failureOf(error)));
      child.on('exit', (status, signal) => resolve(failureOf(`its writing process ended (${signal ?? status})`)));
    });
    void ended.then((outcome) => {
      this.running = undefined;
      this.answer(outcome);
    });
    return { child, ended };
  }
}
