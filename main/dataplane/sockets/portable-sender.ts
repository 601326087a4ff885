import type { Socket } from 'node:dgram';
import { isIPv6 } from 'node:net';
import { connectUdp } from '../../runtime/udp.js';
import type { Address } from '../data-link.js';

/** The `DatagramSender` of any system. A datagram that has to queue, and any failure, wait for the event loop. */
export class PortableSender {
  failure: string | undefined;
  private unsent = 0;
  private onDrained: (() => void) | undefined;
  private closed: Promise<void> | undefined;

  private constructor(private readonly socket: Socket) {
    socket.on('error', (error) => (this.failure ??= error.message));
  }

  static async open({ host, port }: Address): Promise<PortableSender> {
    return new PortableSender(await connectUdp(isIPv6(host) ? 'udp6' : 'udp4', host, port));
  }

  send(bytes: Uint8Array, length: number): void {
    if (!(length >= 0 && length <= bytes.length)) throw new RangeError(`there are no ${length} bytes to send`);
    if (this.closed) return void (this.failure ??= 'the socket is closed');
    this.unsent++;
    this.socket.send(Buffer.from(bytes.subarray(0, length)), this.onSent);
  }

  flush(): void {
    // Each datagram was handed over in `send`.
  }

  close(): Promise<void> {
    return (this.closed ??= new Promise((resolve) => {
      this.onDrained = () => void this.socket.close(resolve);
      if (this.unsent === 0) this.onDrained();
    }));
  }

  private readonly onSent = (error: Error | null): void => {
    this.failure ??= error?.message;
    if (--this.unsent === 0) this.onDrained?.();
  };
}
