import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';

const MAX_LINE_LENGTH = 4096;

/** An instrument's raw socket on loopback, with the faults of a link. Clients share the instrument's state. */
export abstract class ScpiServer {
  /** Every reply waits this long. */
  replyDelayMs = 0;
  /** Sees every line that arrives, before it runs. */
  onLine: ((line: string) => void) | undefined;
  private nextDelayMs = 0;
  private isCut = false;
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ noDelay: true }, (socket) => this.serve(socket));

  /** A serial bridge ends lines with CR LF, and hands a late reply to whoever is connected by then. */
  constructor(private readonly isSerialBridge: boolean = false) {}

  protected abstract run(line: string): string | undefined;

  /** Returns the port; 0 takes any free one. */
  async listen(port: number = 0): Promise<number> {
    await once(this.server.listen(port, '127.0.0.1'), 'listening');
    return (this.server.address() as AddressInfo).port;
  }

  /** Drops all clients and turns new ones away. The port stays taken. */
  cutLink(): void {
    this.isCut = true;
    this.dropClients();
  }

  restoreLink(): void {
    this.isCut = false;
  }

  delayNextReply(delayMs: number): void {
    this.nextDelayMs = delayMs;
  }

  async close(): Promise<void> {
    this.dropClients();
    await new Promise((resolve) => this.server.close(resolve));
  }

  protected dropClients(): void {
    for (const socket of this.sockets) socket.destroy();
  }

  private serve(socket: Socket): void {
    socket.on('error', () => socket.destroy());
    if (this.isCut) return void socket.destroy();
    this.sockets.add(socket);
    socket.on('close', () => this.sockets.delete(socket));
    let unfinished = '';
    let sending = Promise.resolve();
    socket.setEncoding('latin1').on('data', (text: string) => {
      const lines = (unfinished + text).split(/[\r\n]+/);
      unfinished = lines.pop() ?? '';
      if (unfinished.length > MAX_LINE_LENGTH) socket.destroy();
      for (const line of lines.filter(Boolean)) {
        this.onLine?.(line);
        if (socket.destroyed) return;
        const reply = this.run(line);
        if (reply === undefined) continue;
        const delayMs = this.replyDelayMs + this.nextDelayMs;
        this.nextDelayMs = 0;
        sending = sending.then(() => this.send(socket, reply, delayMs));
      }
    });
  }

  private async send(asker: Socket, reply: string, delayMs: number): Promise<void> {
    if (delayMs > 0) await new Promise((resolve) => setTimeout(resolve, delayMs).unref());
    const socket = this.isSerialBridge && !asker.writable ? [...this.sockets].at(-1) : asker;
    if (socket?.writable) socket.write(reply + (this.isSerialBridge ? '\r\n' : '\n'));
  }
}
