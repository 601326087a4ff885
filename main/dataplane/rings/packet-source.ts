import type { StageAccount } from '../../../common/trigger/trigger.js';
import { nowMs, sleepMs } from '../../runtime/clock.js';

export interface Packet {
  /** Starts on an 8-byte boundary. */
  bytes: Uint8Array;
  link: number;
  /** On the clock of `nowMs`. */
  arrivalMs: number;
  /** Packets that arrived just before this one found no room. */
  isAfterDrop?: boolean;
}

/** Where the trigger takes packets from. */
export interface PacketSource {
  /** The next packet, valid until the next call; undefined if none is there now. */
  read(): Packet | undefined;
  /** True once the last packet has been read. */
  readonly isEnded: boolean;
  /** Arrival times are those of a past run, and say nothing about latency. */
  readonly isReplay?: boolean;
  /** No packet will come that arrived before this. A replay can then tell silence exactly as the live run did. */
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
