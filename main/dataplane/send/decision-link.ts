import type { AlarmCondition } from '../../../common/devices/devices.js';
import { messageOf } from '../../../common/text/errors.js';
import type { Address } from '../data-link.js';
import { type DatagramSender, openDatagramSender } from '../sockets/datagram-sender.js';

/** Sends one run's decisions from the trigger's own loop. A failure becomes a condition: the run is recorded regardless. */
export class DecisionLink {
  private sender: DatagramSender | undefined;
  private openingFailure: string | undefined;

  constructor(private readonly address: Address) {}

  async open(): Promise<void> {
    try {
      this.sender = await openDatagramSender(this.address);
    } catch (error) {
      this.openingFailure = messageOf(error);
    }
  }

  /** Queues the first `length` bytes until `flush`. */
  readonly send = (bytes: Uint8Array, length: number): void => this.sender?.send(bytes, length);

  flush(): void {
    this.sender?.flush();
  }

  async close(): Promise<void> {
    await this.sender?.close();
  }

  get condition(): AlarmCondition | undefined {
    const failure = this.openingFailure ?? this.sender?.failure;
    if (failure === undefined) return undefined;
    const { host, port } = this.address;
    return {
      code: 'decisions-not-delivered',
      severity: 'error',
      what: `Decisions did not reach ${host}:${port} (${failure}).`,
      remedy: 'Check that the trigger processor listens there, then start a new run. Recording goes on.',
    };
  }
}
