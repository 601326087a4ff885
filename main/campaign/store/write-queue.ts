import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Change, Statement, WriteFailure, WriteOutcome } from './changes.js';

/** Some hours of trends and log. */
const MAX_EXPENDABLE = 10_000;
const CHANGES_PER_TRANSACTION = 200;
const RETRY_MS = 200;

export type Writer = (changes: Change[]) => WriteOutcome | Promise<WriteOutcome>;

interface Entry {
  change: Change;
  isExpendable: boolean;
  addedMs: number;
  /** Called once the change waits no longer. */
  settle: (isStored: boolean) => void;
}

/**
 * Every write to the campaign's database, in order. Adding one neither waits nor throws: while the database is held
 * or its disk is full, changes stay in memory. `lost` tells of those that will never be stored.
 */
export class WriteQueue extends EventEmitter<{ lost: [message: string] }> {
  /** Why the last try stored nothing. */
  failure: WriteFailure | null = null;
  private waiting: Entry[] = [];
  /** The first of `waiting`, which the writer has been given. */
  private underWay = 0;
  private expendable = 0;
  private dropped = 0;
  private isWriting = false;
  private isClosed = false;

  constructor(private readonly writer: Writer) {
    super();
  }

  /** How long the oldest change has waited. */
  get delayMs(): number {
    return this.waiting.length === 0 ? 0 : performance.now() - this.waiting[0].addedMs;
  }

  /** The changes that wait and must not be dropped. */
  get essential(): number {
    return this.waiting.length - this.expendable;
  }

  /** Resolves with whether it was stored. Until then the database does not show it. */
  add(...change: Statement[]): Promise<boolean> {
    return this.enter(change, false);
  }

  /** For what comes without end, such as trends: if too much of it waits, the oldest is dropped. */
  addExpendable(...change: Statement[]): void {
    void this.enter(change, true);
    if (this.expendable <= MAX_EXPENDABLE) return;
    const oldest = this.waiting.findIndex(({ isExpendable }, at) => isExpendable && at >= this.underWay);
    this.leave(this.waiting.splice(oldest, 1)[0], false);
    this.dropped++;
  }

  /** Tries the database's lock, so that `delayMs` tells of a held one also while there is nothing to write. */
  probe(): void {
    if (this.waiting.length === 0) this.addExpendable();
  }

  /** Whether all that waits now is written before the oldest of it is `patienceMs` old. */
  caughtUp(patienceMs: number): Promise<boolean> {
    const last = this.waiting.at(-1);
    if (!last) return Promise.resolve(true);
    const leftMs = patienceMs - this.delayMs;
    if (leftMs <= 0) return Promise.resolve(false);
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, leftMs, false);
      const { settle } = last;
      last.settle = (isStored) => {
        settle(isStored);
        clearTimeout(timer);
        resolve(!this.isClosed);
      };
    });
  }

  /** Gives up what still waits. */
  close(): void {
    this.isClosed = true;
    for (const entry of this.waiting.splice(0)) this.leave(entry, false);
  }

  private enter(change: Change, isExpendable: boolean): Promise<boolean> {
    if (this.isClosed) return Promise.resolve(false);
    const stored = new Promise<boolean>((settle) => {
      this.waiting.push({ change, isExpendable, addedMs: performance.now(), settle });
    });
    this.expendable += Number(isExpendable);
    if (!this.isWriting) void this.writeAll();
    return stored;
  }

  private leave({ isExpendable, settle }: Entry, isStored: boolean): void {
    this.expendable -= Number(isExpendable);
    settle(isStored);
  }

  private async writeAll(): Promise<void> {
    this.isWriting = true;
    while (this.waiting.length > 0) {
      this.underWay = Math.min(this.waiting.length, CHANGES_PER_TRANSACTION);
      const answer = this.writer(this.waiting.slice(0, this.underWay).map(({ change }) => change));
      // A writer on this thread has finished by the time that `add` returns.
      const outcome = answer instanceof Promise ? await answer : answer;
      this.failure = 'failure' in outcome ? outcome.failure : null;
      if ('failure' in outcome) await sleep(RETRY_MS);
      else this.finish(outcome.refusals);
    }
    this.isWriting = false;
  }

  private finish(refusals: (string | null)[]): void {
    this.waiting.splice(0, this.underWay).forEach((entry, at) => this.leave(entry, refusals[at] === null));
    const { dropped } = this;
    this.underWay = this.dropped = 0;
    for (const refusal of refusals) if (refusal) this.emit('lost', `The database refused a change: ${refusal}`);
    if (dropped > 0) this.emit('lost', `The oldest ${dropped} entries of trends, alarms and log had to be dropped`);
  }
}
