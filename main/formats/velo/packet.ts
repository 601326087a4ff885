import { MAX_VELO_HITS } from '../../../common/velo/velo.js';

/** Both kinds of event: a tag word, the event's number, where each group's hits end (u16), then the hits. */
export interface PacketFormat {
  tag: string;
  /** Modules or sensors. An even number, so that the hits start on a word. */
  groups: number;
  bytesPerHit: number;
}

export const PIXEL_PACKET: PacketFormat = { tag: 'VPX1', groups: 52, bytesPerHit: 6 };
export const STRIP_PACKET: PacketFormat = { tag: 'VRP1', groups: 84, bytesPerHit: 2 };
export const PACKET_WORD = { id: 1, groupEnds: 2 };

export const XY_STEP_MM = 0.002;
export const Z_STEP_MM = 0.025;
export const MAX_STEPS = 32_767;
/** A cluster is its centre in eighths of a strip. */
export const STEPS_PER_STRIP = 8;

export interface PixelEvent {
  id: number;
  /** Module m owns the hits from `moduleEnds[m - 1]` up to `moduleEnds[m]`. */
  moduleEnds: ArrayLike<number>;
  xMm: ArrayLike<number>;
  yMm: ArrayLike<number>;
  zMm: ArrayLike<number>;
}

export interface StripEvent {
  id: number;
  sensorEnds: ArrayLike<number>;
  /** Cluster centres, from 0 to 2047. */
  strips: ArrayLike<number>;
}

export function headerBytes(format: PacketFormat): number {
  return 4 * PACKET_WORD.groupEnds + 2 * format.groups;
}

export function packetBytes(format: PacketFormat, hits: number): number {
  return 4 * Math.ceil((headerBytes(format) + format.bytesPerHit * hits) / 4);
}

/** Of a sound packet. */
export function hitCountOf(format: PacketFormat, bytes: Uint8Array): number {
  const end = headerBytes(format);
  return bytes[end - 2] | (bytes[end - 1] << 8);
}

/** The most hits in any one module or sensor, of a sound packet. */
export function fullestGroup(format: PacketFormat, bytes: Uint8Array): number {
  let [fullest, before] = [0, 0];
  for (let at = 4 * PACKET_WORD.groupEnds; at < headerBytes(format); at += 2) {
    const end = bytes[at] | (bytes[at + 1] << 8);
    fullest = Math.max(fullest, end - before);
    before = end;
  }
  return fullest;
}

/** Why these bytes are no event of this format; undefined if they are one. Any hit values are safe to reconstruct. */
export function packetProblem(format: PacketFormat, bytes: Uint8Array): string | undefined {
  const header = headerBytes(format);
  if (bytes.length < header) return `it has ${bytes.length} bytes, and the header alone takes ${header}`;
  for (let at = 0; at < 4; at++) {
    if (bytes[at] !== format.tag.charCodeAt(at)) return `it does not start with "${format.tag}"`;
  }
  let hits = 0;
  for (let at = 4 * PACKET_WORD.groupEnds; at < header; at += 2) {
    const end = bytes[at] | (bytes[at + 1] << 8);
    if (end < hits) return `the running count of hits falls at byte ${at}`;
    hits = end;
  }
  const expected = packetBytes(format, hits);
  return bytes.length === expected ? undefined : `it has ${bytes.length} bytes, and ${hits} hits take ${expected}`;
}

function startPacket(format: PacketFormat, id: number, ends: ArrayLike<number>): Uint8Array {
  const hits = ends[format.groups - 1];
  if (hits > MAX_VELO_HITS) throw new RangeError(`A VELO packet holds ${MAX_VELO_HITS} hits, not ${hits}`);
  const bytes = new Uint8Array(packetBytes(format, hits));
  bytes.set(new TextEncoder().encode(format.tag));
  new Uint32Array(bytes.buffer)[PACKET_WORD.id] = id;
  new Uint16Array(bytes.buffer, 4 * PACKET_WORD.groupEnds).set(ends);
  return bytes;
}

/** Coordinates must lie within `MAX_STEPS`. */
export function encodePixelEvent({ id, moduleEnds, xMm, yMm, zMm }: PixelEvent): Uint8Array {
  const bytes = startPacket(PIXEL_PACKET, id, moduleEnds);
  const steps = new Int16Array(bytes.buffer, headerBytes(PIXEL_PACKET));
  for (let hit = 0; hit < xMm.length; hit++) {
    steps[3 * hit] = Math.round(xMm[hit] / XY_STEP_MM);
    steps[3 * hit + 1] = Math.round(yMm[hit] / XY_STEP_MM);
    steps[3 * hit + 2] = Math.round(zMm[hit] / Z_STEP_MM);
  }
  return bytes;
}

export function encodeStripEvent({ id, sensorEnds, strips }: StripEvent): Uint8Array {
  const bytes = startPacket(STRIP_PACKET, id, sensorEnds);
  const steps = new Uint16Array(bytes.buffer, headerBytes(STRIP_PACKET));
  for (let hit = 0; hit < strips.length; hit++) steps[hit] = Math.round(strips[hit] * STEPS_PER_STRIP);
  return bytes;
}

/** Of a sound packet that starts on a word. */
export function decodePixelEvent(bytes: Uint8Array): PixelEvent {
  const { buffer, byteOffset } = bytes;
  const length = hitCountOf(PIXEL_PACKET, bytes);
  const steps = new Int16Array(buffer, byteOffset + headerBytes(PIXEL_PACKET), 3 * length);
  const column = (axis: number, stepMm: number): number[] =>
    Array.from({ length }, (_, hit) => steps[3 * hit + axis] * stepMm);
  return {
    id: new Uint32Array(buffer, byteOffset, 2)[PACKET_WORD.id],
    moduleEnds: [...new Uint16Array(buffer, byteOffset + 4 * PACKET_WORD.groupEnds, PIXEL_PACKET.groups)],
    xMm: column(0, XY_STEP_MM),
    yMm: column(1, XY_STEP_MM),
    zMm: column(2, Z_STEP_MM),
  };
}
