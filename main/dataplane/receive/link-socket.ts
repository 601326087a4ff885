import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { isIPv6 } from 'node:net';
import type { Address } from '../data-link.js';
import { arrivalAt, type LinkWriter, RECORD_HEADER_BYTES } from '../rings/link-writer.js';
import { MAX_RECEIVED, NativeSocket } from '../sockets/native-socket.js';
import type { LinkIntake } from './link-intake.js';

/** Linux grants at most net.core.rmem_max; macOS refuses what is too much. */
const SOCKET_BUFFER_BYTES = [2 ** 26, 2 ** 22];
/** Each datagram's place is sized by the longest of so many before it. At first it holds a jumbo frame. */
const REVIEW_DATAGRAMS = 2048;
const FIRST_ROOM_BYTES = 9216;
const ROOM_STEP_BYTES = 512;
/** A flooded socket must leave its thread time for the other links, and for calls. */
const READS_PER_TURN = 16;
/** Enough to empty a socket's queue of short datagrams. */
const BACKLOG_READS = 4096;

/** Where a link's datagrams come in. */
export interface LinkSocket {
  readonly port: number;
  /** Datagrams that the kernel has dropped for want of room, where it tells. */
  drops(): number | undefined;
}

/** The kernel writes each datagram straight into the link's ring. */
export class NativeLinkSocket implements LinkSocket {
  readonly port: number;
  /** For datagrams between runs. */
  private readonly nowhere = new Uint8Array(new SharedArrayBuffer(8));
  private memory: Uint8Array | undefined;
  private roomBytes = FIRST_ROOM_BYTES;
  private longestBytes = 0;
  private unreviewed = 0;

  static async bind(address: Address, intake: LinkIntake): Promise<NativeLinkSocket> {
    return new NativeLinkSocket(await NativeSocket.bind(address), intake);
  }

  private constructor(
    private readonly socket: NativeSocket,
    private readonly intake: LinkIntake,
  ) {
    this.port = socket.port;
    this.watch(true);
  }

  /** Whether the event loop reads it. A thread that busy-waits spares the kernel that watch. */
  watch(isWatched: boolean): void {
    this.socket.onReadable(isWatched ? () => this.readBacklog(READS_PER_TURN) : undefined);
  }

  drops(): number {
    return this.socket.drops();
  }

  close(): void {
    this.socket.close();
  }

  /** Takes the datagrams that wait, without the event loop, and says if there were any. */
  read(): boolean {
    const { socket, intake, roomBytes } = this;
    const { writer } = intake;
    const memory = writer ? writer.rings.bytes : this.nowhere;
    if (memory !== this.memory) socket.receiveInto((this.memory = memory));
    if (!writer) return this.copyFrom(0, socket.receive(0, 0, 0, MAX_RECEIVED), 0, 0, 0);

    const strideBytes = intake.recordBytes(roomBytes);
    const places = (writer.reserve(strideBytes) / strideBytes) | 0;
    const { at } = writer;
    const count = socket.receive(at + RECORD_HEADER_BYTES, strideBytes, roomBytes, places);
    for (let index = 0; index < count; index++) {
      const lengthBytes = socket.lengths[index];
      this.review(lengthBytes);
      if (lengthBytes > roomBytes) return this.copyFrom(index, count, at + RECORD_HEADER_BYTES, strideBytes, roomBytes);
      const recordAt = this.closeGap(writer, at + index * strideBytes, lengthBytes);
      writer.rings.doubles[arrivalAt(recordAt)] = socket.arrivalsMs[index];
      intake.takeInPlace(writer, recordAt, lengthBytes);
    }
    return count > 0;
  }

  /** Takes what waits, unless it comes faster than it can be read. */
  readBacklog(maxReads = BACKLOG_READS): void {
    for (let reads = 0; reads < maxReads && this.read(); reads++);
  }

  /** Short datagrams in places made for long ones would leave most of the ring empty. Returns where the record lies. */
  private closeGap(writer: LinkWriter, recordAt: number, lengthBytes: number): number {
    if (recordAt - writer.at <= this.intake.recordBytes(lengthBytes)) return recordAt;
    const start = recordAt + RECORD_HEADER_BYTES;
    writer.rings.bytes.copyWithin(writer.at + RECORD_HEADER_BYTES, start, start + lengthBytes);
    return writer.at;
  }

  /** The slow way, for a datagram that did not fit its place and for those after it, whose places it now needs. */
  private copyFrom(first: number, count: number, at: number, strideBytes: number, roomBytes: number): boolean {
    const { socket, memory = this.nowhere } = this;
    const datagrams = Array.from(socket.lengths.subarray(first, count), (lengthBytes, later) => {
      const start = at + (first + later) * strideBytes;
      const placed = memory.subarray(start, start + Math.min(lengthBytes, roomBytes));
      return Buffer.concat([placed, socket.overflow(first + later)]);
    });
    datagrams.forEach((bytes, later) => this.intake.take(bytes, socket.arrivalsMs[first + later]));
    return count > 0;
  }

  private review(lengthBytes: number): void {
    this.longestBytes = Math.max(this.longestBytes, lengthBytes);
    if (lengthBytes <= this.roomBytes && ++this.unreviewed < REVIEW_DATAGRAMS) return;
    const neededBytes = (Math.floor(this.longestBytes / ROOM_STEP_BYTES) + 2) * ROOM_STEP_BYTES;
    if (lengthBytes > this.roomBytes || 2 * neededBytes < this.roomBytes) this.roomBytes = neededBytes;
    this.longestBytes = this.unreviewed = 0;
  }
}

/** Busy-waits. A round that finds datagrams takes some twenty times as long as one that does not, and counts so. */
export function readRounds(sockets: NativeLinkSocket[], rounds: number): void {
  for (let round = 0; round < rounds; round++) {
    for (let link = 0; link < sockets.length; link++) if (sockets[link].read()) round += 20;
  }
}

/** Through Node, which copies each datagram once more and tells neither its time nor the drops. */
export async function bindPortably({ host, port }: Address, intake: LinkIntake): Promise<LinkSocket> {
  const socket = createSocket(isIPv6(host) ? 'udp6' : 'udp4', (bytes) => intake.take(bytes));
  await once(socket.bind(port, host), 'listening');
  // A datagram that could not be read shows as a gap.
  socket.on('error', () => intake.malformedPackets++);
  for (const bytes of SOCKET_BUFFER_BYTES) {
    try {
      socket.setRecvBufferSize(bytes);
      break;
    } catch {
      continue;
    }
  }
  return { port: socket.address().port, drops: () => undefined };
}
