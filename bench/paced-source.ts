import type { StageAccount } from '../common/trigger/trigger.js';
import { nowMs, sleepMs } from '../main/runtime/clock.js';
import type { Packet, PacketSource } from '../main/dataplane/rings/packet-source.js';

/** Packets on a fixed schedule. One that is read late has still arrived on time, so a backlog shows as latency. */
export class PacedSource implements PacketSource {
  readonly fill = 0;
  private sent = 0;
  private startMs: number | undefined;

  constructor(
    private readonly pool: Uint8Array[],
    private readonly packets: number,
    private readonly periodMs: number,
  ) {}

  get isEnded(): boolean {
    return this.sent === this.packets;
  }

  read(): Packet | undefined {
    const arrivalMs = this.nextArrivalMs;
    if (this.isEnded || nowMs() < arrivalMs) return undefined;
    return { bytes: this.pool[this.sent++ % this.pool.length], link: 0, arrivalMs };
  }

  wait(timeoutMs: number): void {
    sleepMs(Math.min(timeoutMs, this.nextArrivalMs - nowMs()));
  }

  account(): StageAccount {
    return { stage: 'source', unit: 'packets', received: this.sent, passed: this.sent, waiting: 0, dropped: {} };
  }

  private get nextArrivalMs(): number {
    this.startMs ??= nowMs();
    return this.startMs + this.sent * this.periodMs;
  }
}
