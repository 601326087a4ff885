import type { HitWordLayout } from '../../../common/setup/chip.js';
import type { PacketIdentity } from '../link-format.js';

/** The hit stream's datagram, little-endian; docs/firmware.md specifies it. */
export const MUPIX_MAGIC = 0x504d;
export const MUPIX_VERSION = 1;
export const HEADER_BYTES = 40;
export const DEFAULT_PACKET_BYTES = 1400;
export const HEARTBEAT_MS = 10;

/** Byte offsets in the header. The last three are 64-bit readings of the board clock, in ns. */
export const HEADER = {
  magic: 0,
  version: 2,
  source: 3,
  run: 4,
  sequence: 8,
  hits: 12,
  runStart: 16,
  clock: 24,
  watermark: 32,
} as const;

/** A marker word holds the number of hits that follow it, above the low bits of the source's time counter. */
export const MARKER_TIME_BITS = 24;
export const MAX_HITS_PER_MARKER = 255;

/** Sources are numbered like the setup's planes; the scintillators come next. */
export const SCINTILLATOR_SOURCE_NAME = 'scintillators';

/** A scintillator hit's column is its tile, 0 or 1, or this for a coincidence of the two. */
export const COINCIDENCE_COLUMN = 2;
export const SCINTILLATOR_HIT_WORD: HitWordLayout = {
  row: { shift: 0, bits: 8 },
  column: { shift: 8, bits: 8 },
  time: { shift: 16, bits: 16, binNs: 1, isGray: false },
};

export function toGray(count: number): number {
  return count ^ (count >>> 1);
}

export function fromGray(code: number): number {
  code ^= code >>> 16;
  code ^= code >>> 8;
  code ^= code >>> 4;
  code ^= code >>> 2;
  return code ^ (code >>> 1);
}

function uint16At(bytes: Uint8Array, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8);
}

function int32At(bytes: Uint8Array, at: number): number {
  return uint16At(bytes, at) | (uint16At(bytes, at + 2) << 16);
}

/** Fills `into`, or says why this is no header of ours. */
export function readHeader(bytes: Uint8Array, into: PacketIdentity): string | undefined {
  if (bytes.length < HEADER_BYTES) return 'too short';
  if (uint16At(bytes, HEADER.magic) !== MUPIX_MAGIC) return 'not a MuPix packet';
  if (bytes[HEADER.version] !== MUPIX_VERSION) return 'unknown version';
  into.source = bytes[HEADER.source];
  into.run = int32At(bytes, HEADER.run) >>> 0;
  into.sequence = int32At(bytes, HEADER.sequence) >>> 0;
  into.hits = uint16At(bytes, HEADER.hits);
  return bytes.length % 4 !== 0 || HEADER_BYTES + 4 * into.hits > bytes.length ? 'wrong length' : undefined;
}

/** Subtracts half by half, so that it is exact however large the board clock is, and across its wrap. */
export function sinceRunStartNs(view: DataView, field: number): number {
  const high = (view.getUint32(field + 4, true) - view.getUint32(HEADER.runStart + 4, true)) | 0;
  return high * 2 ** 32 + (view.getUint32(field, true) - view.getUint32(HEADER.runStart, true));
}

/** The header's watermark as `sinceRunStartNs` gives it, for callers that would have to make a view for each packet. */
export function readWatermarkNs(bytes: Uint8Array): number {
  const high = (int32At(bytes, HEADER.watermark + 4) - int32At(bytes, HEADER.runStart + 4)) | 0;
  return high * 2 ** 32 + ((int32At(bytes, HEADER.watermark) >>> 0) - (int32At(bytes, HEADER.runStart) >>> 0));
}
