import type { Address } from '../data-link.js';
import { ArrivalClock, systemClocks } from './arrival-clock.js';
import { Descriptor, SocketOption, SOL_UDP, UdpOption } from './descriptor.js';
import { findLibc, requireLibc } from './libc.js';
import {
  addressOf,
  HEADER_CONTROL,
  HEADER_CONTROL_BYTES,
  HEADER_LENGTH,
  HEADER_WORDS,
  MAX_DATAGRAM_BYTES,
  MessageTable,
  nativeWords,
  VECTOR_BYTES,
  VECTOR_WORDS,
  writePointer,
} from './message-table.js';
import { ReadableWatch } from './readable-watch.js';

/** Datagrams in one call. */
export const MAX_RECEIVED = 32;

// A `cmsghdr` with a `timespec`, in 32-bit words.
const STAMP_WORDS = 8;
const STAMP_SECONDS = 4;
const STAMP_NANOSECONDS = 6;

/** The place of the drop counter among the words of SO_MEMINFO. */
const MEMORY_INFO_DROPS = 8;

export const hasNativeSockets = (): boolean => findLibc() !== undefined;

/** Receives UDP straight into the caller's memory, without allocating. Its port is freed however its thread ends. */
export class NativeSocket {
  readonly port: number;
  /** The whole length of each datagram of the last `receive`. */
  readonly lengths = new Int32Array(MAX_RECEIVED);
  /** When the kernel got each of them, on the clock of `nowMs`. They never fall. */
  readonly arrivalsMs = new Float64Array(MAX_RECEIVED);
  private readonly libc = requireLibc();
  private readonly table = new MessageTable(MAX_RECEIVED, 2);
  private readonly stamps = nativeWords(MAX_RECEIVED * STAMP_WORDS);
  private readonly overflows = new Uint8Array(new SharedArrayBuffer(MAX_RECEIVED * MAX_DATAGRAM_BYTES));
  private readonly memoryPointer = new Int32Array(2);
  private memory: Uint8Array = new Uint8Array(0);
  private roomBytes = 0;
  private dropped = 0;
  private watch: ReadableWatch | undefined;

  private constructor(
    private readonly descriptor: Descriptor,
    private readonly clock: ArrivalClock,
  ) {
    this.port = descriptor.localPort();
    const { headers, vectors } = this.table;
    for (let index = 0; index < MAX_RECEIVED; index++) {
      const second = (2 * index + 1) * VECTOR_WORDS;
      writePointer(vectors, second, addressOf(this.overflows) + index * MAX_DATAGRAM_BYTES);
      vectors[second + VECTOR_BYTES] = MAX_DATAGRAM_BYTES;
      writePointer(headers, index * HEADER_WORDS + HEADER_CONTROL, addressOf(this.stamps) + 4 * index * STAMP_WORDS);
      headers[index * HEADER_WORDS + HEADER_CONTROL_BYTES] = 4 * STAMP_WORDS;
    }
  }

  /** A host name stands for its IPv4 address, and port 0 for a free one. */
  static async bind(address: Address): Promise<NativeSocket> {
    const clock = new ArrivalClock(systemClocks());
    const descriptor = await Descriptor.open('bind', address, (unbound) => {
      unbound.enlargeBuffer(SocketOption.forcedReceiveBuffer, SocketOption.receiveBuffer);
      if (!unbound.setOption(SocketOption.timestampsNs, 1)) throw new Error('the kernel gives no timestamps');
    });
    return new NativeSocket(descriptor, clock);
  }

  /** Lets several datagrams arrive as one, back to back, for a format whose packets state their own length. */
  acceptTrains(): void {
    this.descriptor.setOption(UdpOption.receiveTrains, 1, SOL_UDP);
  }

  /** The memory that `receive` writes to, from now on. */
  receiveInto(memory: Uint8Array): void {
    const address = addressOf(memory);
    this.memory = memory;
    this.memoryPointer.set([address, address / 2 ** 32]);
  }

  /**
   * Takes the datagrams that wait, and returns their number. Datagram i lands at `at + i * strideBytes`, with up to
   * `roomBytes` there and the rest in `overflow(i)`. It takes no more than the memory has places for.
   */
  receive(at: number, strideBytes: number, roomBytes: number, maxDatagrams: number): number {
    const { headers, vectors, pointers } = this.table;
    let most = Math.min(maxDatagrams, MAX_RECEIVED);
    if (most <= 0) return 0;
    // The kernel would write wherever it is told to.
    if (!(at >= 0 && strideBytes >= 0 && roomBytes >= 0 && at + roomBytes <= this.memory.length)) {
      throw new RangeError(`${roomBytes} bytes at ${at} lie outside the memory for datagrams`);
    }
    while (at + (most - 1) * strideBytes + roomBytes > this.memory.length) most--;
    const baseLow = this.memoryPointer[0];
    const baseHigh = this.memoryPointer[1];
    for (let index = 0; index < most; index++) {
      const first = 2 * index * VECTOR_WORDS;
      // In int32 throughout, or the compiled code would be thrown away where the addresses first pass 2 GB.
      const offset = (at + index * strideBytes) | 0;
      const low = (baseLow + offset) | 0;
      vectors[first] = low;
      vectors[first + 1] = baseHigh + ((baseLow & ~low) >>> 31);
      vectors[first + VECTOR_BYTES] = roomBytes;
    }
    const count = this.libc.recvmmsg(this.descriptor.number, pointers[0], most, 0, null);
    if (count <= 0) return 0;
    this.roomBytes = roomBytes;
    for (let index = 0; index < count; index++) {
      const stamp = index * STAMP_WORDS;
      this.lengths[index] = headers[index * HEADER_WORDS + HEADER_LENGTH];
      this.arrivalsMs[index] =
        (this.stamps[stamp + STAMP_SECONDS] >>> 0) * 1e3 + this.stamps[stamp + STAMP_NANOSECONDS] / 1e6;
    }
    this.clock.convert(this.arrivalsMs, count, count < most);
    return count;
  }

  /** Exactly the bytes of a datagram that found no room, in a new view. The next `receive` overwrites them. */
  overflow(index: number): Uint8Array {
    const at = index * MAX_DATAGRAM_BYTES;
    return this.overflows.subarray(at, at + Math.max(0, this.lengths[index] - this.roomBytes));
  }

  /** Datagrams that the kernel has dropped since `bind`. It allocates. */
  drops(): number {
    if (this.descriptor.isOpen) {
      this.dropped = this.descriptor.readOption(SocketOption.memoryInfo, MEMORY_INFO_DROPS + 1)[MEMORY_INFO_DROPS];
    }
    return this.dropped;
  }

  /** Calls back in every turn of the event loop in which datagrams wait; undefined stops it. Each turn allocates. */
  onReadable(callback: (() => void) | undefined): void {
    if (callback && this.descriptor.isOpen) this.watch ??= new ReadableWatch(this.descriptor.number);
    this.watch?.set(callback);
  }

  close(): void {
    this.watch?.close();
    this.watch = undefined;
    this.drops();
    this.descriptor.close();
  }
}
