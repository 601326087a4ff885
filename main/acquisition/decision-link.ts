import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import type { Condition } from '../../common/devices.js';
import { messageOf } from '../../common/errors.js';
import type { Address } from '../devices/device.js';

/** Sends a trigger's decisions. A failure becomes a condition: the run is recorded regardless. */
export class DecisionLink {
  condition: Condition | undefined;
  private socket: Socket | undefined;

  constructor(private readonly address: Address) {}

  async open(): Promise<void> {
    const socket = createSocket('udp4').on('error', (error) => this.fail(error));
    try {
      socket.connect(this.address.port, this.address.host);
      await once(socket, 'connect');
      this.socket = socket;
    } catch (error) {
      this.fail(error);
      socket.close();
    }
  }

  readonly send = (datagram: Uint8Array): void => {
    // A datagram that has to queue is sent later, so it must not share the caller's memory.
    this.socket?.send(Buffer.from(datagram));
  };

  close(): void {
    this.socket?.close();
    this.socket = undefined;
  }

  private fail(error: unknown): void {
    const { host, port } = this.address;
    this.condition = {
      code: 'decisions-not-delivered',
      severity: 'error',
      what: `Decisions did not reach ${host}:${port} (${messageOf(error)}).`,
      remedy: 'Check that the trigger processor listens there, then start a new run. Recording goes on.',
    };
  }
}
