/**
 * The form in which files and simulators hand pixel hits to the telescope pipeline, little-endian.
 *
 * Header, 16 bytes: u32 magic, u32 hit count, f64 watermark (no later packet holds an earlier time).
 * Hit, 16 bytes: f64 time (ns, or the event number with a fraction as in fine-time.ts); u32 column << 16 | row; u32 tag.
 * The tag is the charge as an f32 whose lowest four bits are replaced by the plane's index.
 */
export const HIT_PACKET_MAGIC = 0x31746968;
export const HIT_PACKET_HEADER_BYTES = 16;
export const HIT_BYTES = 16;
const MAX_HITS_PER_PACKET = 4096;
export const PLANE_BITS = 0xf;

const chargeAsFloat = new Float32Array(1);
const chargeAsBits = new Uint32Array(chargeAsFloat.buffer);

export function hitTag(plane: number, charge: number): number {
  chargeAsFloat[0] = charge;
  return ((chargeAsBits[0] & ~PLANE_BITS) | plane) >>> 0;
}

export function chargeOf(tag: number): number {
  chargeAsBits[0] = tag & ~PLANE_BITS;
  return chargeAsFloat[0];
}

/** Gathers hits into packets, in one buffer that it reuses. */
export class HitPacketWriter {
  private readonly buffer = new ArrayBuffer(HIT_PACKET_HEADER_BYTES + MAX_HITS_PER_PACKET * HIT_BYTES);
  private readonly words = new Uint32Array(this.buffer);
  private readonly doubles = new Float64Array(this.buffer);
  hitCount = 0;

  get isFull(): boolean {
    return this.hitCount === MAX_HITS_PER_PACKET;
  }

  /** `charge` is the hit's weight in its cluster; give 1 for binary read-out. */
  add(plane: number, column: number, row: number, charge: number, time: number): void {
    const slot = ++this.hitCount;
    this.doubles[2 * slot] = time;
    this.words[4 * slot + 2] = (column << 16) | row;
    this.words[4 * slot + 3] = hitTag(plane, charge);
  }

  /** Hits that have this layout already, four words each. */
  addLaidOut(words: Uint32Array): void {
    this.words.set(words, 4 * (this.hitCount + 1));
    this.hitCount += words.length / 4;
  }

  /** Closes the packet. Its bytes are valid until the next `add` or `take`. */
  take(watermark: number): Uint8Array {
    this.words[0] = HIT_PACKET_MAGIC;
    this.words[1] = this.hitCount;
    this.doubles[1] = watermark;
    const bytes = new Uint8Array(this.buffer, 0, HIT_PACKET_HEADER_BYTES + this.hitCount * HIT_BYTES);
    this.hitCount = 0;
    return bytes;
  }
}

export interface Hit {
  plane: number;
  column: number;
  row: number;
  charge: number;
  time: number;
}

/** One object per hit: for exports and tests, not for the hot path. */
export function unpackHits(packet: Uint8Array): Hit[] {
  const view = new DataView(packet.buffer, packet.byteOffset, packet.byteLength);
  return Array.from({ length: view.getUint32(4, true) }, (_, index) => {
    const at = HIT_PACKET_HEADER_BYTES + index * HIT_BYTES;
    const [pixel, tag] = [view.getUint32(at + 8, true), view.getUint32(at + 12, true)];
    const time = view.getFloat64(at, true);
    return { plane: tag & PLANE_BITS, column: pixel >>> 16, row: pixel & 0xffff, charge: chargeOf(tag), time };
  });
}
