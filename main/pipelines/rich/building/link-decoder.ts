import type { StageAccount } from '../../../../common/trigger/trigger.js';
import type { Packet } from '../../../dataplane/rings/packet-source.js';
import {
  FRAGMENT_INDEXERS,
  type FragmentFormat,
  INDEX,
  PACKET_FAULTS,
  type PacketFault,
} from '../../../formats/na62/fragment-index.js';
import { MGP_FAULTS, RESTART_TICKS, WRAP_TICKS } from '../../../formats/na62/mgp.js';
import type { LinkQueue, WaitingPacket } from './link-queue.js';
import { PacketCopies } from './packet-copies.js';

/** A link that returns after a pause belongs with the others if it is at most this far ahead of them. */
const AHEAD_TICKS = 2 ** 24;

/** Puts indexed packets in their links' queues, on one rising clock. It reads only the ends of each index. */
export class LinkDecoder {
  /** Fragments up to this time have been given to a batch, so more of them come too late. */
  mergedUntil = -Infinity;
  packets = 0;
  fragments = 0;
  lateFragments = 0;
  private newestTime = 0;
  private readonly faults: Partial<Record<PacketFault, number>> = Object.fromEntries(MGP_FAULTS.map((it) => [it, 0]));
  private readonly copies: PacketCopies;

  constructor(private readonly format: FragmentFormat) {
    this.copies = new PacketCopies(FRAGMENT_INDEXERS[format]);
  }

  decode(packet: Packet, queue: LinkQueue): void {
    const { incoming } = queue;
    incoming.ownBefore = queue.packets++;
    incoming.allBefore = this.packets++;
    const lease = packet.lease?.indexWord ? packet.lease : this.copies.add(packet.bytes, packet.link, queue.packets);
    (queue.lender = lease.lender).lend();
    const fault = lease.memory[lease.indexWord + INDEX.fault];
    if (fault > 0) return this.refuse(PACKET_FAULTS[fault - 1]);
    incoming.place(lease);
    if (incoming.fragments === 0) return;
    incoming.arrivalMs = packet.arrivalMs;
    incoming.takenMs = packet.takenMs ?? packet.arrivalMs;
    this.fragments += incoming.fragments;
    // Merged events are whole, and their timestamps in any order, so their packets are simply counted.
    if (this.format === 'm2egp') incoming.lastTime = queue.lastTime = ++this.newestTime;
    else this.setTimes(incoming, queue);
    if (incoming.next < incoming.fragments) queue.commit();
  }

  account(): StageAccount {
    const { packets: received, faults } = this;
    const passed = received - Object.values(faults).reduce((sum, count) => sum + count, 0);
    return { stage: 'decoder', unit: 'packets', received, passed, waiting: 0, dropped: { ...faults } };
  }

  private refuse(fault: PacketFault): void {
    this.faults[fault] = (this.faults[fault] ?? 0) + 1;
  }

  /** Also passes over the fragments that come too late. */
  private setTimes(packet: WaitingPacket, queue: LinkQueue): void {
    const first = packet.timestamp(0);
    const firstTime = this.timeOf(first >>> 0, queue);
    const lateTicks = Math.max(this.mergedUntil, queue.lastTime) - firstTime;
    while (packet.next < packet.fragments && ((packet.timestamp(packet.next) - first) | 0) <= lateTicks) packet.next++;
    this.lateFragments += packet.next;
    packet.lastTime = firstTime + ((packet.timestamp(packet.fragments - 1) - first) | 0);
    queue.lastTime = Math.max(queue.lastTime, packet.lastTime);
    this.newestTime = Math.max(this.newestTime, packet.lastTime);
  }

  /** Counts wraps and spills per link. A link that was passed over rejoins the others, also after a corrupt time. */
  private timeOf(timestamp: number, { lastTime }: LinkQueue): number {
    let laps = Math.max(0, Math.floor(lastTime / WRAP_TICKS));
    if (laps * WRAP_TICKS + timestamp < lastTime - RESTART_TICKS) laps++;
    const wasPassedOver = lastTime < this.mergedUntil;
    if (wasPassedOver && timestamp <= (this.newestTime % WRAP_TICKS) + AHEAD_TICKS) {
      laps = Math.max(laps, Math.floor(this.newestTime / WRAP_TICKS));
    }
    return laps * WRAP_TICKS + timestamp;
  }
}
