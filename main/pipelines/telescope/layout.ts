import { record } from '../../dataplane/layout.js';
import { FINE_TIME_ZERO } from '../../formats/fine-time.js';

/** Triggerless times are whole ticks. In triggered data a tick is one event. */
export const TICKS_PER_NS = 16;

/**
 * A batch: this header, hit records, frame records. The first `contextFrames` repeat the end of the last batch, so that
 * looking back in time works across the boundary; they fill nothing.
 */
export const HEADER = record('frameCount', 'contextFrames', 'hitCount', 'framesAt');

/**
 * In triggered data a hit's `time` serves only the timing of DUTs. It is 0 for a hit without one, and otherwise counts
 * sixteenths of a nanosecond, with this value at the event's zero.
 */
export { FINE_TIME_ZERO };
export const MAX_FINE_TIME_NS = FINE_TIME_ZERO / TICKS_PER_NS;

/** `time` counts from the frame's start; `pixel` and `tag` are as in a hit packet, with the layer for the plane. */
export const HIT = record('time', 'pixel', 'tag');

/**
 * Hits that may belong together. Frames overlap where hits never pause; a hit, cluster or track then belongs to the
 * frame in whose [ownStart, ownEnd) it begins. `gap` is the time since the last frame's start, at most MAX_GAP.
 * The absolute start, which only the host reads, is startHigh * 2^32 + startLow with startHigh signed.
 */
export const FRAME = record('firstHit', 'hitCount', 'gap', 'ownStart', 'ownEnd', 'kind', 'startLow', 'startHigh');
export const MAX_GAP = 2 ** 30;

/** A shower is cut into pieces, and only fills the hit maps. */
export const FRAME_KIND = record('normal', 'shower', 'showerContinued');

/** From this bit up, a frame's `kind` holds the set of layers whose data have a known gap in or near the frame. */
export const GAP_LAYERS_SHIFT = 8;
const KIND_BITS = (1 << GAP_LAYERS_SHIFT) - 1;

/**
 * Results: one word per frame, its track count and checksum or SHOWER; then, if tracks are kept, track records.
 * A frame's records start at index floor(firstHit / 3), which no earlier frame can reach.
 */
export const SHOWER = 0x8000_0000;

/** From this bit up to `SHOWER`, a frame's word holds the sum of its tracks' `trackChecksum`, which wraps. */
export const CHECKSUM_SHIFT = 17;
export const trackCountOf = (frameWord: number): number => frameWord & ((1 << CHECKSUM_SHIFT) - 1);

/**
 * Followed by each layer's cluster, local x and y, and then each DUT's `CROSSING`. All but the first two are f32; the
 * state is at the first layer's z.
 */
export const TRACK = record('time', 'layers', 'chi2', 'x', 'y', 'slopeX', 'slopeY');

/** Bins of the cut-flow: the furthest step that a frame reached. */
export const STEP = record('shower', 'tooFewPlanes', 'noSeed', 'noCandidate', 'badChi2', 'tracked');

/** Bins of each layer's counters. */
export const COUNTER = record('hits', 'maskedHits', 'clusters', 'probes', 'matched', 'accidental', 'probesInGaps');

/** Bins for the frames in any plane's gap, with their hits; and for those in a tracking plane's, with those planes' hits. */
export const IN_GAPS = record('frames', 'hits', 'trackingFrames', 'trackingHits', 'tracks');

export function frameKind(input: Uint32Array, frameAt: number): number {
  return input[frameAt + FRAME.kind] & KIND_BITS;
}

export function frameStartTicks(input: Uint32Array, frameAt: number): number {
  return (input[frameAt + FRAME.startHigh] | 0) * 2 ** 32 + input[frameAt + FRAME.startLow];
}
