import { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { SerialQueue } from '../../runtime/serial-queue.js';

export interface ScpiAddress {
  host: string;
  port: number;
  timeoutS: number;
  /** Text that the `*IDN?` reply must contain, in any case. */
  model: string;
  terminator?: '\n' | '\r\n';
  /** A pause after each write. */
  commandGapS?: number;
}

/** The instrument, for as long as one step has it to itself. */
export interface ScpiSession {
  query(text: string): Promise<string>;
  /** Throws a `ScpiRefusal` if the instrument's error queue has anything to say about it. */
  write(text: string): Promise<void>;
}

/** The instrument would not take a command; the link is in order. */
export class ScpiRefusal extends Error {}

const MAX_UNREAD_LENGTH = 65536;
const MAX_STALE_LINES = 8;
const MAX_QUEUED_ERRORS = 100;

/**
 * SCPI over a raw socket, one request at a time. After a timeout the link is closed, as a late reply would answer the
 * wrong query, and every step fails until `connect` is called again. Nothing is ever repeated on its own.
 */
export class ScpiClient {
  private socket: Socket | undefined;
  private failure = 'not connected';
  private unread = '';
  private wake = (): void => undefined;
  private readonly queue = new SerialQueue();

  constructor(private readonly address: ScpiAddress) {}

  /** Returns the instrument's identity. Sends only queries. */
  connect(): Promise<string> {
    this.close();
    return this.exclusively(async () => {
      this.open();
      try {
        return await this.identify();
      } catch (error) {
        this.close();
        throw error;
      }
    });
  }

  /** Runs `step` with nothing in between, as selecting a channel and using it needs. */
  exclusively<Result>(step: (session: ScpiSession) => Promise<Result>): Promise<Result> {
    const session: ScpiSession = { query: (text) => this.query(text), write: (text) => this.write(text) };
    return this.queue.run(() => step(session));
  }

  close(reason: string = 'the link was closed'): void {
    if (this.socket) this.failure = reason;
    this.socket?.destroy();
    this.socket = undefined;
    this.wake();
  }

  private open(): void {
    this.close();
    const socket = new Socket().setNoDelay().setEncoding('latin1');
    const fail = (reason: string): void => {
      if (this.socket === socket) this.close(reason);
    };
    socket.on('error', (error: NodeJS.ErrnoException) => fail(`the link failed (${error.code ?? error.message})`));
    socket.on('close', () => fail('the instrument closed the link'));
    socket.on('data', (text: string) => {
      this.unread += text;
      if (this.unread.length > MAX_UNREAD_LENGTH) fail('the reply has no end');
      this.wake();
    });
    this.unread = '';
    this.socket = socket.connect(this.address.port, this.address.host);
  }

  /** A serial bridge may still deliver replies meant for an earlier link. `*OPC?` marks where ours begin. */
  private async identify(): Promise<string> {
    const { model } = this.address;
    let identity = await this.query('*IDN?');
    this.send('*OPC?');
    for (let stale = 0; stale < MAX_STALE_LINES; stale++) {
      const line = await this.readLine('*OPC?');
      if (!/^\+?1$/.test(line) || !/[a-z]{2}/i.test(identity)) identity = line;
      else if (identity.toLowerCase().includes(model.toLowerCase())) return identity;
      else break;
    }
    throw this.error(`found ${JSON.stringify(identity)}, not ${model || 'an instrument'}. Check host, port and kind`);
  }

  private async query(text: string): Promise<string> {
    this.send(text);
    return this.readLine(text);
  }

  private async write(text: string): Promise<void> {
    // What another client or the front panel left in the queue is not about this command.
    await this.drainErrors();
    this.send(text);
    if (this.address.commandGapS) await sleep(this.address.commandGapS * 1000);
    const errors = await this.drainErrors();
    if (errors.length > 0) throw this.error(`"${text}" was refused: ${errors.join('; ')}`, ScpiRefusal);
  }

  private async drainErrors(): Promise<string[]> {
    const errors: string[] = [];
    while (errors.length < MAX_QUEUED_ERRORS) {
      const reply = await this.query('SYST:ERR?');
      if (/^[+-]?0\s*(,|$)/.test(reply)) return errors;
      errors.push(reply);
    }
    throw this.error(`the error queue does not empty: ${errors[0]}`);
  }

  private send(text: string): void {
    if (/[^ -~]/.test(text)) throw this.error(`${JSON.stringify(text)} is not one line of ASCII`);
    if (!this.socket) throw this.error(this.failure);
    this.socket.write(text + (this.address.terminator ?? '\n'));
  }

  private async readLine(request: string): Promise<string> {
    const { timeoutS } = this.address;
    const timer = setTimeout(() => this.close(`no reply to ${request} within ${timeoutS} s`), timeoutS * 1000);
    while (this.socket && !this.unread.includes('\n')) await new Promise<void>((resolve) => (this.wake = resolve));
    clearTimeout(timer);
    if (!this.socket) throw this.error(this.failure);
    const end = this.unread.indexOf('\n');
    const line = this.unread.slice(0, end);
    this.unread = this.unread.slice(end + 1);
    return line.trim();
  }

  private error(problem: string, Kind: new (message: string) => Error = Error): Error {
    return new Kind(`${this.address.host}:${this.address.port}: ${problem}`);
  }
}
