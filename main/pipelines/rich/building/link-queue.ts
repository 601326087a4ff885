import { NO_WORDS } from '../../../dataplane/pieced-input.js';
import type { PacketLease, PacketLender } from '../../../dataplane/rings/packet-source.js';
import { INDEX, INDEX_ENTRY } from '../../../formats/na62/fragment-index.js';
import { Fifo } from '../../../runtime/fifo.js';

/** A packet whose fragments wait. Times are clock ticks that keep rising through wraps and spills. */
export class WaitingPacket {
  memory: Uint32Array = NO_WORDS;
  packetWord = 0;
  indexWord = 0;
  lengthBytes = 0;
  fragments = 0;
  /** The first fragment that is not yet in a batch. */
  next = 0;
  lastTime = NaN;
  takenMs = NaN;
  arrivalMs = NaN;
  /** How many packets came before it, on its link and on all. */
  ownBefore = NaN;
  allBefore = NaN;

  place({ memory, packetWord, indexWord, lengthBytes }: PacketLease): void {
    this.memory = memory;
    this.packetWord = packetWord;
    this.indexWord = indexWord;
    this.lengthBytes = lengthBytes;
    this.fragments = memory[indexWord + INDEX.fragments] | 0;
    this.next = 0;
  }

  entryWord(fragment: number): number {
    return this.indexWord + INDEX.size + INDEX_ENTRY.size * fragment;
  }

  /** Signed, so that it stays a small integer to the compiler. */
  timestamp(fragment: number): number {
    const isLast = fragment === this.fragments - 1;
    return (
      this.memory[isLast ? this.indexWord + INDEX.lastTimestamp : this.entryWord(fragment) + INDEX_ENTRY.timestamp] | 0
    );
  }

  /** Whether the fragments that wait here have the timestamps of those that wait in the other packet. */
  isInStepWith({ memory, indexWord, next, fragments }: WaitingPacket): boolean {
    const digest = this.indexWord + INDEX.digest;
    return (
      next === this.next &&
      fragments === this.fragments &&
      memory[indexWord + INDEX.digest] === this.memory[digest] &&
      memory[indexWord + INDEX.digest + 1] === this.memory[digest + 1]
    );
  }
}

/** One link's packets that have fragments for batches to come. They stay where they arrived. */
export class LinkQueue {
  readonly waiting = new Fifo<WaitingPacket>();
  waitingBytes = 0;
  /** Of the last fragment received, whether or not it came in time. */
  lastTime = -Infinity;
  /** All that the link has sent. */
  packets = 0;
  lender: PacketLender | undefined;
  private readonly spare = new Fifo<WaitingPacket>();

  constructor() {
    this.spare.push(new WaitingPacket());
  }

  /** The packet that `commit` will add. */
  get incoming(): WaitingPacket {
    return this.spare.at(0);
  }

  /** Of the first waiting fragment. */
  get headTime(): number {
    const head = this.waiting.first;
    return head ? head.lastTime - ((head.timestamp(head.fragments - 1) - head.timestamp(head.next)) | 0) : Infinity;
  }

  /** How many of the link's first packets have no fragment that waits. */
  get finishedPackets(): number {
    return this.waiting.first?.ownBefore ?? this.packets;
  }

  get waitingFragments(): number {
    let count = 0;
    for (let at = 0; at < this.waiting.length; at++) count += this.waiting.at(at).fragments - this.waiting.at(at).next;
    return count;
  }

  commit(): void {
    const packet = this.spare.shift()!;
    if (this.spare.length === 0) this.spare.push(new WaitingPacket());
    this.waiting.push(packet);
    this.waitingBytes += packet.lengthBytes;
  }

  /** No further than the end of the first waiting packet. */
  advance(fragments: number): void {
    const head = this.waiting.at(0);
    head.next += fragments;
    if (head.next < head.fragments) return;
    this.waitingBytes -= head.lengthBytes;
    this.spare.push(this.waiting.shift()!);
  }

  /** Of the waiting packets that end after this time. */
  bytesAfter(time: number): number {
    const { waiting } = this;
    let bytes = this.waitingBytes;
    for (let at = 0; at < waiting.length && waiting.at(at).lastTime <= time; at++) bytes -= waiting.at(at).lengthBytes;
    return bytes;
  }

  /** The time of the last fragment that has waited since `takenMs` or longer. */
  lastTimeBy(takenMs: number): number {
    const { waiting } = this;
    let count = 0;
    while (count < waiting.length && waiting.at(count).takenMs <= takenMs) count++;
    return count > 0 ? waiting.at(count - 1).lastTime : -Infinity;
  }
}
