import { type SelectionFlag, SELECTION_FLAGS, type RichEventResult } from '../../../common/rich/rich.js';
import { FLAG, DECISION_SHIFT, DETAIL, NO_VALUE, RING } from './layout.js';

const meets = (decision: number, condition: SelectionFlag): boolean => ((decision >> FLAG[condition]) & 1) > 0;
export const ringCountOf = (decision: number): number => (decision >>> DECISION_SHIFT.rings) & 15;
const hitCountOf = (decision: number): number => decision >>> DECISION_SHIFT.hits;

/** All that is known of the batch's detailed events. The decision word of any event is `results[event]`. */
export function detailedResults(results: Uint32Array, events: number): RichEventResult[] {
  const reals = new Float32Array(results.buffer, results.byteOffset, results.length);
  return Array.from({ length: (results.length - events) / DETAIL.size }, (_, event) => {
    const decision = results[event];
    const at = events + DETAIL.size * event;
    const value = (field: number): number | null => (reals[at + field] === NO_VALUE ? null : reals[at + field]);
    const conditions = Object.fromEntries(SELECTION_FLAGS.map((name) => [name, meets(decision, name)]));
    return {
      conditions: conditions as Record<SelectionFlag, boolean>,
      hits: hitCountOf(decision),
      rings: Array.from({ length: ringCountOf(decision) }, (_, index) => {
        const ring = at + DETAIL.rings + RING.size * index;
        const [xMm, yMm, radiusMm] = [reals[ring + RING.x], reals[ring + RING.y], reals[ring + RING.radius]];
        return { xMm, yMm, radiusMm, hits: reals[ring + RING.hits] };
      }),
      invariantMassMeV: value(DETAIL.invariantMass),
      missingMassExcessMeV: value(DETAIL.missingMassExcess),
      signalChi2: value(DETAIL.signalChi2),
      threePionChi2: value(DETAIL.threePionChi2),
    };
  });
}
