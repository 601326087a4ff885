import type { StageAccount } from '../../../common/trigger/trigger.js';
import { nowMs, sleepMs } from '../../runtime/clock.js';

/** Keeps packets where they are for a builder that would otherwise copy them. */
export interface PacketLender {
  /** From now on, packets stay valid until they are released. */
  lend(): void;
  /** The link's first packets, counted from the start of the run. */
  release(link: number, packets: number): void;
}

/** Where a packet lies. The numbers are valid as the packet is. */
export interface PacketLease {
  readonly memory: Uint32Array;
  readonly packetWord: number;
  readonly lengthBytes: number;
  /** Of what its format's `PacketIndexer` has written, or 0. */
  readonly indexWord: number;
  readonly lender: PacketLender;
}

export interface Packet {
  /** Starts on an 8-byte boundary. */
  bytes: Uint8Array;
  link: number;
  /** On the clock of `nowMs`. Latency counts from here. */
  arrivalMs: number;
  /** When it left the socket's queue, if that is known to be later. Timeouts count from here, and raw files store it. */
  takenMs?: number;
  lease?: PacketLease;
  /** Packets that arrived just before this one found no room. */
  isAfterDrop?: boolean;
}

/** Where the trigger takes packets from. */
export interface PacketSource {
  /** The next packet, valid until the next call; undefined if none is there now. */
  read(): Packet | undefined;
  /** Where its leases lie. */
  readonly memory?: ArrayBufferLike;
  /** True once the last packet has been read. */
  readonly isEnded: boolean;
  /** Arrival times are those of a past run, and say nothing about latency. */
  readonly isReplay?: boolean;
  /** No packet will come that was taken before this. A replay can then tell silence exactly as the live run did. */
  silentUntilMs?(): number;
  /** Share of the source's buffer in use, 0 to 1. */
  readonly fill: number;
  /** Blocks until a packet may be there, for at most this long. */
  wait(timeoutMs: number): void;
  account(): StageAccount;
}

/** Files and memory. Nothing is read until the trigger has room, so back-pressure loses nothing. */
export class PulledSource implements PacketSource {
  isEnded = false;
  readonly fill = 0;
  private packetCount = 0;
  private readonly iterator: Iterator<Uint8Array>;

  constructor(packets: Iterable<Uint8Array>) {
    this.iterator = packets[Symbol.iterator]();
  }

  read(): Packet | undefined {
    if (this.isEnded) return undefined;
    const next = this.iterator.next();
    if (next.done) {
      this.isEnded = true;
      return undefined;
    }
    this.packetCount++;
    return { bytes: next.value, link: 0, arrivalMs: nowMs() };
  }

  wait(timeoutMs: number): void {
    sleepMs(timeoutMs);
  }

  account(): StageAccount {
    const received = this.packetCount;
    return { stage: 'source', unit: 'packets', received, passed: received, waiting: 0, dropped: {} };
  }
}

/** Of a ring that has stored and dropped so many packets, and whose reader has taken `passed` of them. */
export function ringAccount(passed: number, stored: number, dropped: number): StageAccount {
  return {
    stage: 'packet ring',
    unit: 'packets',
    received: stored + dropped,
    passed,
    waiting: stored - passed,
    dropped: { 'ring full': dropped },
  };
}
