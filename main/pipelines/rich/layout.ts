import { SELECTION_FLAGS, MAX_RINGS } from '../../../common/rich/rich.js';
import { CHANNELS } from '../../../common/rich/rich-lattice.js';
import { record, sizedRecord } from '../../dataplane/layout.js';

/** The conditions buffer: x and y of each channel as f32, with `NO_POSITION_MM` where no PMT is. */
export const NO_POSITION_MM = 2 ** 100;
/** The channel of a hit that came as a position. */
export const NO_CHANNEL = CHANNELS;

/** Bit numbers in a decision word. Its low 16 bits are conditions; then come the counts of rings and of hits. */
export const FLAG = record(...SELECTION_FLAGS);
export const DECISION_SHIFT = { rings: 16, hits: 20 };

/** Words of f32. `NO_VALUE` stands where the event has the wrong number of rings for a quantity. */
export const RING = record('x', 'y', 'radius', 'hits');
export const DETAIL = sizedRecord({
  invariantMass: 1,
  missingMassExcess: 1,
  signalChi2: 1,
  threePionChi2: 1,
  rings: MAX_RINGS * RING.size,
});
export const NO_VALUE = 2 ** 100;

/** The selection weighs this many rings, those with the most hits. */
export const FITTED_RINGS = 3;
/** Each of them may be the π⁻, with two muons or with two more pions. */
export const HYPOTHESES = 2 * FITTED_RINGS;
/** How a ring's hits lie around it, as sums over their directions (c, s): its errors follow from these. */
export const SPREAD = record('n', 'c', 's', 'cc', 'cs');
/** What the GPU's finder leaves for the selection. `counts` is a decision word with only the overflow conditions. */
export const FOUND = sizedRecord({
  counts: 1,
  rings: MAX_RINGS * RING.size,
  spreads: FITTED_RINGS * SPREAD.size,
});

/** Results: a decision word for each event, then a `DETAIL` for each of the batch's first `detailedEvents`. */
export function workingWords(events: number, detailedEvents: number): { scratchWords: number; resultWords: number } {
  return { scratchWords: FOUND.size * events, resultWords: events + DETAIL.size * Math.min(events, detailedEvents) };
}
