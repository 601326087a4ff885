import type { Socket } from 'node:dgram';
import { connectUdp } from '../../runtime/udp.js';

/** A path to one board, on which datagrams may be lost or late. One exchange at a time. */
export interface IpbusLink {
  /** The board's address, for errors. */
  readonly name: string;
  /** Sends once, and gives the first datagram that `isAnswer` takes; undefined after the timeout. */
  exchange(request: Uint8Array, isAnswer: (bytes: Uint8Array) => boolean): Promise<Uint8Array | undefined>;
}

export class UdpLink implements IpbusLink {
  private isClosed = false;

  private constructor(
    private readonly socket: Socket,
    readonly name: string,
    private readonly timeoutMs: number,
  ) {
    // A port that refuses is one more way of not answering.
    socket.on('error', () => undefined);
  }

  static async open(host: string, port: number, timeoutMs: number): Promise<UdpLink> {
    return new UdpLink(await connectUdp('udp4', host, port), `${host}:${port}`, timeoutMs);
  }

  exchange(request: Uint8Array, isAnswer: (bytes: Uint8Array) => boolean): Promise<Uint8Array | undefined> {
    if (this.isClosed) return Promise.reject(new Error(`The link to ${this.name} is closed`));
    return new Promise((resolve) => {
      const finish = (answer?: Uint8Array): void => {
        clearTimeout(timer);
        this.socket.off('message', listen);
        resolve(answer);
      };
      const listen = (bytes: Uint8Array): void => {
        if (isAnswer(bytes)) finish(bytes);
      };
      // After a stall of this thread, timers run before sockets are read: give a waiting answer its turn.
      const timer = setTimeout(() => setImmediate(finish), this.timeoutMs);
      this.socket.on('message', listen);
      this.socket.send(request);
    });
  }

  close(): void {
    if (!this.isClosed) this.socket.close();
    this.isClosed = true;
  }
}
