// What lets the shadow check compare a frame's tracks, which a live run does not read back.
import { CHECKSUM_SHIFT, SHOWER, trackCountOf } from './layout.js';

const CHECKSUMS = SHOWER >>> CHECKSUM_SHIFT;

/**
 * A step of the checksum is about 1 µm or 10 µrad, far above the rounding of f32. The weights differ so that errors do
 * not cancel, and the slopes count by their size so that two tracks cannot swap clusters unseen.
 */
export const CHECKSUM_STEPS = { perXMm: 1000, perYMm: 618, perSlopeX: 79_000, perSlopeY: 47_000 };

export function trackChecksum(xMm: number, yMm: number, slopeX: number, slopeY: number): number {
  const { perXMm, perYMm, perSlopeX, perSlopeY } = CHECKSUM_STEPS;
  return Math.floor(perXMm * xMm + perYMm * yMm + perSlopeX * Math.abs(slopeX) + perSlopeY * Math.abs(slopeY));
}

export function withTrack(frameWord: number, checksum: number): number {
  return (frameWord + 1 + (checksum << CHECKSUM_SHIFT)) & ~SHOWER;
}

/** Rounding may move each track's checksum by a step. */
export function haveSameTracks(one: number, other: number): boolean {
  const tracks = trackCountOf(one);
  if (tracks !== trackCountOf(other) || one >= SHOWER !== other >= SHOWER) return false;
  const gap = Math.abs(one - other) >>> CHECKSUM_SHIFT;
  return Math.min(gap, CHECKSUMS - gap) <= tracks;
}
