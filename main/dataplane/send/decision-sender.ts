import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Address } from '../data-link.js';
import { nowMs } from '../../runtime/clock.js';
import { DatagramGarbage } from '../../runtime/garbage.js';
import { PacketRing } from '../rings/packet-ring.js';

const TURN_MS = 5;

/** Sends what is put in a ring. A system call for every datagram would take a quarter of the trigger's time. */
export class DecisionSender {
  private failure: string | undefined;

  /** Resolves when the ring has been closed and sent. */
  async send({ host, port }: Address, memory: SharedArrayBuffer, isLowLatency: boolean): Promise<void> {
    const ring = new PacketRing(memory);
    const socket = createSocket('udp4');
    socket.connect(port, host);
    await once(socket, 'connect');
    socket.on('error', (error) => (this.failure ??= error.message));
    const garbage = isLowLatency ? new DatagramGarbage() : undefined;
    for (let turnMs = 0; !ring.isEnded;) {
      const packet = ring.read();
      if (packet) {
        // A datagram that has to queue is sent later, so it must not stay in the ring.
        socket.send(Buffer.from(packet.bytes));
        garbage?.add(packet.bytes.length);
      } else ring.wait(10 * TURN_MS);
      if (nowMs() >= turnMs) turnMs = await nextTurn().then(() => nowMs() + TURN_MS);
    }
    await nextTurn();
    socket.close();
  }

  /** Such as a port on which nobody listens. */
  lastFailure(): string | undefined {
    return this.failure;
  }
}
