import { constants } from 'node:os';
import type { Address } from '../data-link.js';
import { Descriptor, SocketOption, systemError } from './descriptor.js';
import { requireLibc } from './libc.js';
import {
  addressOf,
  MAX_DATAGRAM_BYTES,
  MessageTable,
  VECTOR_BYTES,
  VECTOR_WORDS,
  writePointer,
} from './message-table.js';

const MAX_QUEUED = 32;

/** The `DatagramSender` of Linux, which allocates nothing. */
export class NativeSender {
  failure: string | undefined;
  private readonly libc = requireLibc();
  private readonly table = new MessageTable(MAX_QUEUED, 1);
  private readonly memory = new Uint8Array(new SharedArrayBuffer(MAX_QUEUED * MAX_DATAGRAM_BYTES));
  private readonly places: bigint[] = [];
  private queued = 0;

  private constructor(
    private readonly descriptor: Descriptor,
    private readonly address: Address,
  ) {
    for (let index = 0; index < MAX_QUEUED; index++) {
      const place = addressOf(this.memory) + index * MAX_DATAGRAM_BYTES;
      writePointer(this.table.vectors, index * VECTOR_WORDS, place);
      this.places.push(BigInt(place));
    }
  }

  static async open(address: Address): Promise<NativeSender> {
    const descriptor = await Descriptor.open('connect', address, (unconnected) =>
      unconnected.enlargeBuffer(SocketOption.forcedSendBuffer, SocketOption.sendBuffer),
    );
    return new NativeSender(descriptor, address);
  }

  send(bytes: Uint8Array, length: number): void {
    if (!(length >= 0 && length <= bytes.length)) throw new RangeError(`there are no ${length} bytes to send`);
    if (length > MAX_DATAGRAM_BYTES) return this.fail(constants.errno.EMSGSIZE);
    // `set` would need a new view for each length.
    this.libc.memcpy(this.places[this.queued], bytes, length);
    this.table.vectors[this.queued * VECTOR_WORDS + VECTOR_BYTES] = length;
    if (++this.queued === MAX_QUEUED) this.flush();
  }

  flush(): void {
    for (let next = 0, hasFailed = false; next < this.queued;) {
      const sent = this.libc.sendmmsg(this.descriptor.number, this.table.pointers[next], this.queued - next, 0);
      if (sent < 0) this.fail(this.libc.koffi.errno());
      // The refusal of an earlier datagram fails this one's call, so each gets a second try.
      if (sent > 0) next += sent;
      else if (hasFailed) next++;
      hasFailed = sent <= 0 && !hasFailed;
    }
    this.queued = 0;
  }

  close(): Promise<void> {
    this.flush();
    const [pendingErrno] = this.descriptor.readOption(SocketOption.error, 1);
    if (pendingErrno) this.fail(pendingErrno);
    this.descriptor.close();
    return Promise.resolve();
  }

  private fail(errno: number): void {
    this.failure ??= systemError('send', errno, this.address).message;
  }
}
