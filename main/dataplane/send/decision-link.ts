import type { AlarmCondition } from '../../../common/devices/devices.js';
import { messageOf } from '../../../common/text/errors.js';
import type { Address } from '../data-link.js';
import { PacketRing } from '../rings/packet-ring.js';
import type { DecisionSender } from './decision-sender.js';
import { Thread } from '../../runtime/thread.js';

const RING_BYTES = 2 ** 22;
const CHECK_PERIOD_MS = 500;

/** Sends one run's decisions from a thread of its own. A failure becomes a condition: the run is recorded regardless. */
export class DecisionLink {
  condition: AlarmCondition | undefined;
  private readonly ring = PacketRing.allocate(RING_BYTES);
  private readonly thread = new Thread<DecisionSender>('main/dataplane/send/decision-sender.worker.js');
  private readonly sent: Promise<void>;
  private readonly timer = setInterval(() => void this.check(), CHECK_PERIOD_MS);

  constructor(
    private readonly address: Address,
    isLowLatency: boolean,
  ) {
    this.sent = this.thread
      .call('send', address, this.ring.memory, isLowLatency)
      .catch((error: unknown) => this.fail(error));
  }

  /** Resolves once the thread answers. */
  async check(): Promise<void> {
    const failure = await this.thread.call('lastFailure').catch(() => undefined);
    if (failure !== undefined) this.fail(failure);
  }

  readonly send = (datagram: Uint8Array): void => {
    if (!this.ring.offer(datagram, 0, 0)) this.fail('they came faster than they could be sent');
  };

  async close(): Promise<void> {
    clearInterval(this.timer);
    this.ring.close();
    await this.sent;
    await this.thread.terminate();
  }

  private fail(error: unknown): void {
    const { host, port } = this.address;
    this.condition ??= {
      code: 'decisions-not-delivered',
      severity: 'error',
      what: `Decisions did not reach ${host}:${port} (${messageOf(error)}).`,
      remedy: 'Check that the trigger processor listens there, then start a new run. Recording goes on.',
    };
  }
}
