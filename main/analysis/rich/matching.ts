import type { Ring } from '../../../common/rich/rich.js';

export const MATCH_MM = { centre: 15, radius: 10 };

const isMatch = (a: Ring, b: Ring): boolean =>
  Math.hypot(a.xMm - b.xMm, a.yMm - b.yMm) <= MATCH_MM.centre && Math.abs(a.radiusMm - b.radiusMm) <= MATCH_MM.radius;

/** The most true rings that can each be paired with a found ring of their own. */
export function matchedRings(truth: readonly Ring[], found: readonly Ring[]): number {
  if (truth.length === 0) return 0;
  const [first, ...rest] = truth;
  const choices = found.flatMap((ring, index) =>
    isMatch(first, ring) ? 1 + matchedRings(rest, found.toSpliced(index, 1)) : [],
  );
  return choices.length > 0 ? Math.max(...choices) : matchedRings(rest, found);
}
