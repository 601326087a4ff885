import type { StageAccount } from '../../../common/trigger/trigger.js';
import { type Packet, type PacketSource, ringAccount } from './packet-source.js';

// Control words. Positions count bytes and wrap at 2^32; the two ends' words lie on different cache lines.
const WRITTEN = 0;
const CLOSED = 1;
const WAKE_UPS = 2;
const HAS_DROPPED = 8;
const CONSUMED = 16;
// Counters, as float64 indices. Each has one writer.
const STORED = 2;
const DROPPED = 3;
const READ = 10;
const CONTROL_BYTES = 128;

/** u32 length, u32 link, f64 arrival. Records are padded to this size too. */
const RECORD_HEADER_BYTES = 16;
const SKIP_TO_START = 0xffffffff;
/** In the length of the first packet stored after a drop. */
const AFTER_DROP = 2 ** 30;

const recordBytes = (length: number): number => RECORD_HEADER_BYTES + ((length + 15) & ~15);

/** A preallocated queue of packets in shared memory, from one thread to another. It copies them. */
export class PacketRing implements PacketSource {
  readonly capacityBytes: number;
  private readonly control: Int32Array;
  private readonly counters: Float64Array;
  private readonly bytes: Uint8Array;
  private readonly words: Uint32Array;
  private readonly doubles: Float64Array;
  /** Bytes of the packet last handed out, which the writer may not reuse yet. */
  private heldBytes = 0;

  static allocate(capacityBytes: number): PacketRing {
    if (!Number.isInteger(Math.log2(capacityBytes)) || capacityBytes < 64 || capacityBytes > 2 ** 30) {
      throw new RangeError(`A packet ring holds a power of two from 64 B to 1 GiB, not ${capacityBytes} B`);
    }
    return new PacketRing(new SharedArrayBuffer(CONTROL_BYTES + capacityBytes));
  }

  /** Opens the other end of a ring whose `memory` came from another thread. */
  constructor(readonly memory: SharedArrayBuffer) {
    this.capacityBytes = memory.byteLength - CONTROL_BYTES;
    this.control = new Int32Array(memory, 0, CONTROL_BYTES / 4);
    this.counters = new Float64Array(memory, 0, CONTROL_BYTES / 8);
    this.bytes = new Uint8Array(memory, CONTROL_BYTES);
    this.words = new Uint32Array(memory, CONTROL_BYTES);
    this.doubles = new Float64Array(memory, CONTROL_BYTES);
  }

  /**
   * For live sources, which cannot wait: a packet that finds no room is dropped and counted. Packets are stored in one
   * piece, so only those of up to half the capacity, less 16 B, are sure of room in an empty ring.
   */
  offer(packet: Uint8Array, link: number, arrivalMs: number): boolean {
    const written = this.control[WRITTEN];
    const size = recordBytes(packet.length);
    let at = written & (this.capacityBytes - 1);
    const skipped = at + size > this.capacityBytes ? this.capacityBytes - at : 0;
    if (this.usedBytes + skipped + size > this.capacityBytes) {
      this.counters[DROPPED]++;
      this.control[HAS_DROPPED] = AFTER_DROP;
      return false;
    }
    if (skipped > 0) {
      this.words[at >>> 2] = SKIP_TO_START;
      at = 0;
    }
    this.words[at >>> 2] = packet.length | this.control[HAS_DROPPED];
    this.control[HAS_DROPPED] = 0;
    this.words[(at >>> 2) + 1] = link;
    this.doubles[(at >>> 3) + 1] = arrivalMs;
    this.bytes.set(packet, at + RECORD_HEADER_BYTES);
    this.counters[STORED]++;
    Atomics.store(this.control, WRITTEN, written + skipped + size);
    this.wake();
    return true;
  }

  /** The writer has no more packets. */
  close(): void {
    Atomics.store(this.control, CLOSED, 1);
    this.wake();
  }

  /** Empties the ring for another use, for which both ends open it anew. Neither may be at work. */
  reset(): void {
    this.control.fill(0);
    this.heldBytes = 0;
  }

  read(): Packet | undefined {
    if (this.heldBytes > 0) Atomics.add(this.control, CONSUMED, this.heldBytes);
    this.heldBytes = 0;
    if (this.usedBytes === 0) return undefined;
    let at = this.control[CONSUMED] & (this.capacityBytes - 1);
    if (this.words[at >>> 2] === SKIP_TO_START) {
      this.heldBytes = this.capacityBytes - at;
      at = 0;
    }
    const length = this.words[at >>> 2] & ~AFTER_DROP;
    this.heldBytes += recordBytes(length);
    this.counters[READ]++;
    const start = at + RECORD_HEADER_BYTES;
    return {
      bytes: this.bytes.subarray(start, start + length),
      link: this.words[(at >>> 2) + 1],
      arrivalMs: this.doubles[(at >>> 3) + 1],
      isAfterDrop: length !== this.words[at >>> 2],
    };
  }

  get isEnded(): boolean {
    return Atomics.load(this.control, CLOSED) === 1 && this.usedBytes === this.heldBytes;
  }

  get fill(): number {
    return this.usedBytes / this.capacityBytes;
  }

  wait(timeoutMs: number): void {
    const wakeUps = Atomics.load(this.control, WAKE_UPS);
    if (this.usedBytes === this.heldBytes) Atomics.wait(this.control, WAKE_UPS, wakeUps, timeoutMs);
  }

  account(): StageAccount {
    const [passed, stored, dropped] = [this.counters[READ], this.counters[STORED], this.counters[DROPPED]];
    return ringAccount(passed, stored, dropped);
  }

  private get usedBytes(): number {
    return (Atomics.load(this.control, WRITTEN) - Atomics.load(this.control, CONSUMED)) | 0;
  }

  private wake(): void {
    Atomics.add(this.control, WAKE_UPS, 1);
    Atomics.notify(this.control, WAKE_UPS);
  }
}
