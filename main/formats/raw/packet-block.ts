import type { RawPacket } from './records.js';

/** Large, so that at high rates the syncs cost little. */
const MAX_BLOCK_BYTES = 2 ** 24;
/** u32 length, u32 link, f64 arrival. */
const PACKET_HEADER_BYTES = 16;

const storedBytes = (length: number): number => PACKET_HEADER_BYTES + ((length + 7) & ~7);

/** Gathers packets into the content of one message, in a buffer that it reuses. */
export class PacketBlock {
  firstArrivalMs = 0;
  private readonly memory = new Uint8Array(MAX_BLOCK_BYTES);
  private readonly view = new DataView(this.memory.buffer);
  private length = 0;

  get bytes(): Uint8Array {
    return this.memory.subarray(0, this.length);
  }

  hasRoomFor(packetBytes: number): boolean {
    return this.length + storedBytes(packetBytes) <= MAX_BLOCK_BYTES;
  }

  add(packet: Uint8Array, link: number, arrivalMs: number): void {
    const { memory, view, length: at } = this;
    if (at === 0) this.firstArrivalMs = arrivalMs;
    view.setUint32(at, packet.length, true);
    view.setUint32(at + 4, link, true);
    view.setFloat64(at + 8, arrivalMs, true);
    memory.set(packet, at + PACKET_HEADER_BYTES);
    this.length += storedBytes(packet.length);
    for (let pad = at + PACKET_HEADER_BYTES + packet.length; pad < this.length; pad++) memory[pad] = 0;
  }

  clear(): void {
    this.length = 0;
  }
}

export function* packetsIn(block: Uint8Array): Generator<RawPacket> {
  const view = new DataView(block.buffer, block.byteOffset, block.length);
  for (let at = 0; at < block.length; at += storedBytes(view.getUint32(at, true))) {
    const start = at + PACKET_HEADER_BYTES;
    yield {
      bytes: block.subarray(start, start + view.getUint32(at, true)),
      link: view.getUint32(at + 4, true),
      arrivalMs: view.getFloat64(at + 8, true),
    };
  }
}
