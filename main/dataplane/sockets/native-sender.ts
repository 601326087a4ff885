import { constants } from 'node:os';
import type { Address } from '../data-link.js';
import { Descriptor, SocketOption, SOL_UDP, systemError, UdpOption } from './descriptor.js';
import { requireLibc } from './libc.js';
import {
  addressOf,
  HEADER_CONTROL,
  HEADER_CONTROL_BYTES,
  HEADER_WORDS,
  nativeWords,
  MAX_DATAGRAM_BYTES,
  MessageTable,
  VECTOR_BYTES,
  VECTOR_WORDS,
  writePointer,
} from './message-table.js';

const MAX_QUEUED = 32;

// Datagrams of one length go as a train, which the kernel or the network card cuts up: that costs as much as sending one.
const MAX_SEGMENT_BYTES = 1452;
const MAX_TRAIN_SEGMENTS = 44;
/** A `cmsghdr` for UDP_SEGMENT, and the place in it of the segments' length. */
const SEGMENT_CONTROL = [18, 0, SOL_UDP, UdpOption.sendTrains, 0, 0];
const CONTROL_WORDS = SEGMENT_CONTROL.length;
const CONTROL_SEGMENT_BYTES = 4;
/** What an interface says that cannot send trains, or not with such segments. */
const UNSEGMENTED = [constants.errno.EINVAL, constants.errno.EIO, constants.errno.EMSGSIZE];

/** The `DatagramSender` of Linux, which allocates nothing. */
export class NativeSender {
  failure: string | undefined;
  private readonly libc = requireLibc();
  private readonly table = new MessageTable(MAX_QUEUED, 1);
  private readonly memory = new Uint8Array(new ArrayBuffer((MAX_QUEUED + 1) * MAX_DATAGRAM_BYTES));
  private readonly controls = nativeWords(MAX_QUEUED * CONTROL_WORDS);
  private sendsTrains: boolean;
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
      this.controls.set(SEGMENT_CONTROL, index * CONTROL_WORDS);
      writePointer(
        this.table.headers,
        index * HEADER_WORDS + HEADER_CONTROL,
        addressOf(this.controls) + 4 * index * CONTROL_WORDS,
      );
    }
    this.places.push(BigInt(addressOf(this.memory) + MAX_QUEUED * MAX_DATAGRAM_BYTES));
    // An older kernel would overlook the request, and send a train as one datagram.
    this.sendsTrains = descriptor.setOption(UdpOption.sendTrains, 0, SOL_UDP);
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
    const message = this.joinsLast(length) ? this.queued - 1 : this.startMessage(length);
    const { vectors } = this.table;
    const at = vectors[message * VECTOR_WORDS + VECTOR_BYTES];
    // `set` would need a new view for each length, and `memcpy` a new address for each place but the first.
    if (at === 0) this.libc.memcpy(this.places[message], bytes, length);
    else {
      this.libc.memcpy(this.places[MAX_QUEUED], bytes, length);
      const spareAt = MAX_QUEUED * MAX_DATAGRAM_BYTES;
      this.memory.copyWithin(message * MAX_DATAGRAM_BYTES + at, spareAt, spareAt + length);
      this.table.headers[message * HEADER_WORDS + HEADER_CONTROL_BYTES] = 4 * CONTROL_WORDS;
    }
    vectors[message * VECTOR_WORDS + VECTOR_BYTES] = at + length;
  }

  flush(): void {
    for (let next = 0, hasFailed = false; next < this.queued;) {
      const sent = this.libc.sendmmsg(this.descriptor.number, this.table.pointers[next], this.queued - next, 0);
      const errno = sent < 0 ? this.libc.koffi.errno() : 0;
      if (UNSEGMENTED.includes(errno) && this.isTrain(next)) return this.sendSingly(next);
      if (sent < 0) this.fail(errno);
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

  private lengthOf(message: number): number {
    return this.table.vectors[message * VECTOR_WORDS + VECTOR_BYTES];
  }

  private segmentBytesOf(message: number): number {
    return this.controls[message * CONTROL_WORDS + CONTROL_SEGMENT_BYTES];
  }

  private isTrain(message: number): boolean {
    return this.table.headers[message * HEADER_WORDS + HEADER_CONTROL_BYTES] > 0;
  }

  /** Only a train's last segment may be shorter than the others. */
  private joinsLast(length: number): boolean {
    if (!this.sendsTrains || this.queued === 0 || length === 0) return false;
    const segmentBytes = this.segmentBytesOf(this.queued - 1);
    const trainBytes = this.lengthOf(this.queued - 1);
    const isOpen = segmentBytes <= MAX_SEGMENT_BYTES && trainBytes < MAX_TRAIN_SEGMENTS * segmentBytes;
    return isOpen && length <= segmentBytes && trainBytes % segmentBytes === 0;
  }

  private startMessage(length: number): number {
    if (this.queued === MAX_QUEUED) this.flush();
    const message = this.queued++;
    this.table.vectors[message * VECTOR_WORDS + VECTOR_BYTES] = 0;
    this.table.headers[message * HEADER_WORDS + HEADER_CONTROL_BYTES] = 0;
    this.controls[message * CONTROL_WORDS + CONTROL_SEGMENT_BYTES] = length;
    return message;
  }

  /** Gives up trains for good, and sends this message and those after it again. */
  private sendSingly(first: number): void {
    const datagrams: Uint8Array[] = [];
    for (let message = first; message < this.queued; message++) {
      const [start, length] = [message * MAX_DATAGRAM_BYTES, this.lengthOf(message)];
      const segmentBytes = Math.max(1, this.segmentBytesOf(message));
      for (let at = 0; at < Math.max(1, length); at += segmentBytes) {
        datagrams.push(this.memory.slice(start + at, start + Math.min(length, at + segmentBytes)));
      }
    }
    this.sendsTrains = false;
    this.queued = 0;
    for (const datagram of datagrams) this.send(datagram, datagram.length);
    this.flush();
  }

  private fail(errno: number): void {
    this.failure ??= systemError('send', errno, this.address).message;
  }
}
