import { EventEmitter, once } from 'node:events';
import type { Connection, Peer } from '../../protocols/eudaq/connection.js';
import { type ComponentState, encodeCommand, parseStatus, type Status } from '../../protocols/eudaq/messages.js';

const OUTCOMES = {
  INIT: 'unconfigured',
  CONFIG: 'configured',
  START: 'running',
  STOP: 'stopped',
  RESET: 'uninitialised',
} satisfies Record<string, ComponentState>;

/** A producer, collector or monitor that has dialled in. */
export class RemoteComponent {
  status: Status = { level: 0, state: 'uninitialised', message: '', tags: {} };
  /** When the last status came, in milliseconds since 1970. */
  heardAtMs: number | null = null;
  /** Since when a request for its status has been open. */
  askedAtMs: number | null = null;
  /** The last error in its log since the last command. Its status says only that there was one. */
  loggedError = '';
  private isGone = false;
  private statusCount = 0;
  private readonly changes = new EventEmitter<{ change: [] }>();

  constructor(
    readonly peer: Peer,
    readonly connection: Connection,
  ) {}

  /** As its section is called. */
  get section(): string {
    return [this.peer.type, this.peer.name].filter(Boolean).join('.');
  }

  get state(): ComponentState {
    return this.status.state;
  }

  get events(): number | null {
    const text = this.status.tags.EventN as string | undefined;
    return text && /^\d+$/.test(text) ? Number(text) : null;
  }

  hear(payload: Buffer): void {
    this.status = parseStatus(payload);
    [this.heardAtMs, this.askedAtMs] = [Date.now(), null];
    this.statusCount++;
    this.changes.emit('change');
  }

  lose(): void {
    this.isGone = true;
    this.changes.emit('change');
  }

  /** Replies carry no number, so only one request is ever open. */
  ask(name = 'STATUS', argument = ''): void {
    if (this.askedAtMs !== null) return;
    this.askedAtMs = Date.now();
    this.connection.send(encodeCommand(name, argument));
  }

  /** Resolves when it has answered whatever it was asked. */
  async settle(signal: AbortSignal): Promise<void> {
    await this.until(() => this.askedAtMs === null, 'answer', signal);
  }

  async refresh(signal: AbortSignal): Promise<void> {
    await this.settle(signal);
    this.ask();
    await this.settle(signal);
  }

  /** Resolves when it has reached the state that the command leads to. */
  async command(name: keyof typeof OUTCOMES, argument: string, signal: AbortSignal): Promise<void> {
    await this.settle(signal);
    const { statusCount, status: before } = this;
    this.loggedError = '';
    this.connection.send(encodeCommand(name, argument));
    // While it resets, it may go on reporting the error that it had.
    const hasFailed = (): boolean =>
      this.state === 'error' && (name !== 'RESET' || this.status.message !== before.message);
    const isOver = (): boolean => this.statusCount > statusCount && (this.state === OUTCOMES[name] || hasFailed());
    await this.until(isOver, `finish ${name}`, signal);
    if (this.state !== 'error') return;
    // Its log comes over another connection, which gets this long to catch up.
    await this.refresh(signal).catch(() => {});
    throw new Error(`${this.peer.name} failed at ${name}: ${this.trouble}`);
  }

  get trouble(): string {
    const { message } = this.status;
    return (this.loggedError && this.loggedError !== message ? `${message} (${this.loggedError})` : message).slice(
      0,
      500,
    );
  }

  private async until(isTrue: () => boolean, task: string, signal: AbortSignal): Promise<void> {
    while (!isTrue()) {
      if (this.isGone) throw new Error(`${this.peer.name} has hung up`);
      await once(this.changes, 'change', { signal }).catch(() => {
        throw new Error(`${this.peer.name} did not ${task} in time. If it is only slow, raise run.device_timeout`);
      });
    }
  }
}
