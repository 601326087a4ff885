import type { StageAccount } from '../../../common/trigger/trigger.js';
import { nowMs } from '../../runtime/clock.js';
import {
  AFTER_DROP,
  ENTRY,
  type LinkRings,
  packetWords,
  QUEUE,
  QUEUE_ENTRIES,
  quotaBlocks,
  READER,
  type Reader,
  RECORD,
  SHARED,
} from './link-rings.js';
import { type Packet, type PacketLease, type PacketLender, type PacketSource, ringAccount } from './packet-source.js';

const NEVER_MS = -Infinity;

/** The reader's end of one link's queue. */
class IncomingQueue {
  readonly at: number;
  /** Packets read, and those known to be written. */
  read = 0;
  private written = 0;
  private readonly entriesAt: number;
  private readonly publishingAt: number;

  constructor(
    private readonly rings: LinkRings,
    readonly link: number,
    reader: Reader,
  ) {
    this.at = rings.queueAt(link, reader);
    this.entriesAt = rings.entriesAt(link, reader);
    this.publishingAt = rings.queueAt(link, READER.analysis) + QUEUE.isPublishing;
  }

  hasPacket(): boolean {
    if (this.read === this.written) this.written = Atomics.load(this.rings.integers, this.at + QUEUE.written);
    return this.read !== this.written;
  }

  /** No packet is there or on its way, so the next has a later ticket and time than any that has been seen. */
  isSilent(): boolean {
    return Atomics.load(this.rings.integers, this.publishingAt) === 0 && !this.hasPacket();
  }

  entry(packet: number, field: number): number {
    return this.rings.integers[this.entriesAt + ENTRY.size * (packet & (QUEUE_ENTRIES - 1)) + field];
  }

  get nextTicket(): number {
    return this.rings.integers[(this.entry(this.read, ENTRY.recordWord) & ~AFTER_DROP) + RECORD.ticket];
  }

  /** Of what runs out first: bytes, blocks or entries. Without the next packet, whose size is not listed. */
  unreadShare(quotaBytes: number): number {
    const written = Atomics.load(this.rings.integers, this.at + QUEUE.written);
    if (written === this.read) return 0;
    const unread = (field: number): number => (this.entry(written - 1, field) - this.entry(this.read, field)) | 0;
    return Math.max(
      unread(ENTRY.bytesSoFar) / quotaBytes,
      unread(ENTRY.blocksSoFar) / quotaBlocks(quotaBytes),
      ((written - 1 - this.read) | 0) / QUEUE_ENTRIES,
    );
  }

  count(counter: number): number {
    return this.rings.doubles[(this.at + counter) >> 1];
  }
}

/** The packet last read, where it lies. One object serves for all. */
class RingPacket implements Packet, PacketLease {
  link = 0;
  source = 0;
  arrivalMs = NaN;
  takenMs = NaN;
  isAfterDrop = false;
  packetWord = 0;
  lengthBytes = 0;
  indexWord = 0;
  readonly lease: PacketLease = this;
  readonly memory: Uint32Array;

  constructor(
    private readonly rings: LinkRings,
    readonly lender: PacketLender,
  ) {
    this.memory = new Uint32Array(rings.memory);
  }

  get bytes(): Uint8Array {
    return new Uint8Array(this.rings.memory, 4 * this.packetWord, this.lengthBytes);
  }

  open(link: number, recordWord: number): void {
    const { integers, doubles } = this.rings;
    const at = recordWord & ~AFTER_DROP;
    this.link = link;
    this.source = integers[at + RECORD.source];
    this.arrivalMs = doubles[(at + RECORD.arrivalMs) >> 1];
    this.takenMs = doubles[(at + RECORD.takenMs) >> 1];
    this.isAfterDrop = at !== recordWord;
    this.packetWord = at + RECORD.size;
    this.lengthBytes = integers[at + RECORD.lengthBytes];
    this.indexWord = integers[at + RECORD.indexWords] > 0 ? this.packetWord + packetWords(this.lengthBytes) : 0;
  }
}

export type LinkPacket = Required<Packet> & Pick<RingPacket, 'source'>;

/**
 * Reads all links' packets in the order of their tickets. The recorder and the reconstruction thus see the same order
 * without waiting for each other, and a replay merges exactly as the run did.
 */
export class MergingReader implements PacketSource, PacketLender {
  readonly memory: SharedArrayBuffer;
  private readonly queues: IncomingQueue[];
  private readonly packet: RingPacket;
  private expectedTicket = 0;
  private isLending = false;
  /** Of the packet last handed out, which the writer may not reuse yet. */
  private heldLink = -1;

  constructor(
    private readonly rings: LinkRings,
    private readonly reader: Reader,
  ) {
    this.memory = rings.memory;
    this.queues = Array.from({ length: rings.links }, (_, link) => new IncomingQueue(rings, link, reader));
    this.packet = new RingPacket(rings, this);
  }

  read(): LinkPacket | undefined {
    if (this.heldLink >= 0 && !this.isLending) this.release(this.heldLink, this.queues[this.heldLink].read);
    this.heldLink = -1;
    const queue = this.nextQueue();
    if (!queue) return undefined;
    this.expectedTicket = (queue.nextTicket + 1) | 0;
    this.packet.open((this.heldLink = queue.link), queue.entry(queue.read, ENTRY.recordWord));
    queue.read = (queue.read + 1) | 0;
    this.rings.doubles[(queue.at + QUEUE.read) >> 1]++;
    return this.packet;
  }

  lend(): void {
    this.isLending = true;
  }

  release(link: number, packets: number): void {
    Atomics.store(this.rings.integers, this.queues[link].at + QUEUE.released, packets | 0);
  }

  hasPacket(): boolean {
    const { queues } = this;
    for (let link = 0; link < queues.length; link++) if (queues[link].hasPacket()) return true;
    return false;
  }

  get isEnded(): boolean {
    return this.isClosed && !this.hasPacket();
  }

  silentUntilMs(): number {
    const { queues } = this;
    const untilMs = nowMs();
    for (let link = 0; link < queues.length; link++) if (!queues[link].isSilent()) return NEVER_MS;
    return untilMs;
  }

  /** Of the link that lags most. */
  get fill(): number {
    const quotaBytes = this.rings.quotaBytes(this.reader);
    return Math.max(0, ...this.queues.map((queue) => queue.unreadShare(quotaBytes)));
  }

  /** Only the reconstruction is woken by a packet. */
  wait(timeoutMs: number): void {
    const { integers } = this.rings;
    const wakeUps = Atomics.load(integers, SHARED.wakeUps);
    Atomics.store(integers, SHARED.isAsleep, 1);
    if (!this.hasPacket() && !this.isClosed) Atomics.wait(integers, SHARED.wakeUps, wakeUps, timeoutMs);
    Atomics.store(integers, SHARED.isAsleep, 0);
  }

  /** Any thread may ask. */
  account(): StageAccount {
    const [passed, stored, dropped] = [QUEUE.read, QUEUE.stored, QUEUE.dropped].map((counter) =>
      this.queues.reduce((sum, queue) => sum + queue.count(counter), 0),
    );
    return ringAccount(passed, stored, dropped);
  }

  private get isClosed(): boolean {
    return Atomics.load(this.rings.integers, SHARED.isClosed) === 1;
  }

  private nextQueue(): IncomingQueue | undefined {
    const { queues } = this;
    let first: IncomingQueue | undefined;
    for (let link = 0; link < queues.length; link++) {
      const queue = queues[link];
      if (!queue.hasPacket()) continue;
      if (queue.nextTicket === this.expectedTicket) return queue;
      if (!first || ((queue.nextTicket - first.nextTicket) | 0) < 0) first = queue;
    }
    if (!first) return undefined;
    // The tickets before it were dropped for this reader, unless a link is still writing one.
    for (let link = 0; link < queues.length; link++) {
      const queue = queues[link];
      if (queue.isSilent()) continue;
      const isInDoubt = queue.hasPacket() ? ((queue.nextTicket - first.nextTicket) | 0) < 0 : !this.isClosed;
      if (isInDoubt) return undefined;
    }
    return first;
  }
}
