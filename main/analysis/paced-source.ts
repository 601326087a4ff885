import type { StageAccount } from '../../common/trigger/trigger.js';
import type { SourcePacket } from '../formats/hit-source.js';
import { nowMs, sleepMs } from '../runtime/clock.js';
import { PacketRing } from '../dataplane/rings/packet-ring.js';
import type { Packet, PacketSource } from '../dataplane/rings/packet-source.js';

const RING_BYTES = 2 ** 24;
/** Making packets shares the trigger's thread, which must get its turn even when the pace cannot be kept. */
const MAX_PACKETS_PER_READ = 8;

/** Delivers packets on a schedule, as a detector would: what the trigger is too slow for is dropped and counted. */
export class PacedSource implements PacketSource {
  private readonly ring = PacketRing.allocate(RING_BYTES);
  private readonly packets: Iterator<SourcePacket>;
  private next: IteratorResult<SourcePacket>;
  private startMs: number | undefined;

  /** A packet is due when its share of `durationMs` has passed. */
  constructor(
    packets: Iterable<SourcePacket>,
    private readonly durationMs: number,
  ) {
    this.packets = packets[Symbol.iterator]();
    this.next = this.packets.next();
  }

  read(): Packet | undefined {
    this.startMs ??= nowMs();
    for (let made = 0; made < MAX_PACKETS_PER_READ && !this.next.done; made++) {
      const dueMs = this.startMs + this.next.value.progress * this.durationMs;
      if (dueMs > nowMs()) break;
      this.ring.offer(this.next.value.bytes, 0, dueMs);
      this.next = this.packets.next();
    }
    if (this.next.done) this.ring.close();
    return this.ring.read();
  }

  get isEnded(): boolean {
    return this.ring.isEnded;
  }

  get fill(): number {
    return this.ring.fill;
  }

  wait(timeoutMs: number): void {
    sleepMs(timeoutMs);
  }

  account(): StageAccount {
    return this.ring.account();
  }
}
