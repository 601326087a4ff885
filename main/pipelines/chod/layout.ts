import { record } from '../../dataplane/layout.js';

/** Channels below this are the horizontal slabs; as many vertical ones follow. */
export const SLABS = 64;
/** A hit's value is its time in 1/256 of NA62's clock period. */
export const TICK_NS = 24.951_059_536 / 256;
/** An event with more hits is passed unexamined, and flagged. */
export const MAX_HITS = 64;

/** The conditions: this header, then for each crossing (horizontal * SLABS + vertical) a `CORRECTION`, in ticks. */
export const CUTS = record('windowTicks', 'minCrossings');
export const CORRECTION = record('horizontal', 'vertical');

/** A result word: `PASSED`, `TOO_BUSY`, crossings in time from bit 16, and the corrected time of the best one. */
export const TOO_BUSY = 0x4000_0000;
export const CROSSINGS_SHIFT = 16;

export const HISTOGRAM = record('rawDifference', 'difference', 'crossingMap', 'crossings', 'decisions', 'tooBusy');
