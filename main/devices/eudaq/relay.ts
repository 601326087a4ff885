import { type Connection, dial, MAX_MESSAGE_BYTES } from '../../protocols/eudaq/connection.js';

export const RELAY_HOST = '127.0.0.1';
const MAX_BACKLOG_BYTES = 2 ** 24;

/** Hands other people's events to the engine's data path for one run, as a producer would its own. */
export class Relay {
  private offered = 0;

  static async open(type: string, name: string, dataPort: number | undefined): Promise<Relay> {
    if (dataPort === undefined) throw new Error('the data path is not open');
    return new Relay(name, await dial('DATA', { host: RELAY_HOST, port: dataPort }, { type, name }));
  }

  private constructor(
    private readonly name: string,
    private readonly connection: Connection,
  ) {}

  get isBusy(): boolean {
    return this.connection.backlogBytes > 0;
  }

  /** An event that finds no room counts as sent, and so shows as lost. */
  send(event: Uint8Array): void {
    this.offered++;
    if (event.length <= MAX_MESSAGE_BYTES && this.connection.backlogBytes < MAX_BACKLOG_BYTES)
      this.connection.send(event);
  }

  /** Returns the count that a device's stop gives. */
  close(): Record<string, number> {
    this.connection.socket.end();
    return { [this.name]: this.offered };
  }
}
