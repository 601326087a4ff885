import type { Ring } from '../../../../common/rich/rich.js';
import type { Comparison } from '../../live-pipeline.js';
import { eventCount } from '../building/event-reader.js';
import { detailedResults } from '../results.js';

/** Far above the rounding of f32, and below the error of any ring. */
const RING_TOLERANCE_MM = 1;
/** Rounding picks another of two equally good seeds in a rare event, but never in this many of a handful. */
const TELLING_EVENTS = 3;

/** In any order, since rings with as many hits may swap places. */
export function areSameRings(own: readonly Ring[], others: readonly Ring[]): boolean {
  const isShared = ({ xMm, yMm, radiusMm }: Ring): boolean =>
    others.some((other) =>
      [other.xMm - xMm, other.yMm - yMm, other.radiusMm - radiusMm].every((mm) => Math.abs(mm) < RING_TOLERANCE_MM),
    );
  return own.length === others.length && own.every(isShared);
}

/** By the whole decision word of every event, and by the rings of the detailed ones. */
export function compareDecisions(input: Uint32Array, results: Uint32Array, expected: Uint32Array): Comparison {
  const events = eventCount(input);
  const [own, others] = [detailedResults(results, events), detailedResults(expected, events)];
  const hasOtherRings = own.map(({ rings }, event) => !areSameRings(rings, others[event].rings));
  let differing = 0;
  for (let event = 0; event < events; event++)
    if (results[event] !== expected[event] || hasOtherRings[event]) differing++;

  // Wrong rings in the few detailed events would be lost among a large batch's right decisions.
  const detailed = { compared: own.length, differing: hasOtherRings.filter(Boolean).length };
  const isTelling = detailed.differing >= TELLING_EVENTS && detailed.differing / detailed.compared > differing / events;
  return isTelling ? detailed : { compared: events, differing };
}
