import { MAX_HITS, type RichSettings } from '../../../../common/rich/rich.js';
import { EDGE_DIRECTIONS, TIE_MM } from '../tuning.js';
import { Circle } from './circle.js';
import type { Hits } from './hits.js';
import type { Finder, Rings } from './rings.js';

const distance = ({ xMm, yMm }: Hits, a: number, b: number): number =>
  Math.sqrt((xMm[a] - xMm[b]) ** 2 + (yMm[a] - yMm[b]) ** 2);

/**
 * How far a fourth point lies off a triplet's circle, from the three products of opposite distances. By Ptolemy the
 * largest is the sum of the others if it lies on it. Otherwise they span a triangle, whose area grows with the offset.
 */
export function ptolemyOffsetMm(p: number, q: number, r: number, sidesProduct: number): number {
  return Math.sqrt(Math.max(0, (p + q + r) * (q + r - p) * (p + r - q) * (p + q - r))) / (2 * sidesProduct);
}

/** Pantaleo's finder: the three outermost hits in each of eight directions collect hits by Ptolemy's theorem. */
export function almagestFinder(settings: RichSettings): Finder {
  const circle = new Circle();
  const isChosen = new Uint8Array(MAX_HITS);

  /** The outermost hit that keeps its distance from hits `a` and `b`; -1 stands for none. */
  function outermost(hits: Hits, edge: { x: number; y: number }, a: number, b: number): number {
    let [found, farthest] = [-1, -Infinity];
    for (let hit = 0; hit < hits.count; hit++) {
      const along = edge.x * hits.xMm[hit] + edge.y * hits.yMm[hit];
      if (along <= farthest) continue;
      if (a >= 0 && distance(hits, hit, a) <= settings.tripletSpacingMm + TIE_MM) continue;
      if (b >= 0 && distance(hits, hit, b) <= settings.tripletSpacingMm + TIE_MM) continue;
      found = hit;
      farthest = along;
    }
    return found;
  }

  return (hits, candidates) => {
    for (const edge of EDGE_DIRECTIONS) {
      const a = outermost(hits, edge, -1, -1);
      const b = outermost(hits, edge, a, -1);
      const c = outermost(hits, edge, a, b);
      if (c < 0) continue;
      const [ab, bc, ca] = [distance(hits, a, b), distance(hits, b, c), distance(hits, c, a)];
      let matches = 0;
      for (let hit = 0; hit < hits.count; hit++) {
        const [p, q, r] = [ab * distance(hits, hit, c), bc * distance(hits, hit, a), ca * distance(hits, hit, b)];
        const isMatch = ptolemyOffsetMm(p, q, r, ab * bc * ca) <= settings.toleranceMm;
        matches += isChosen[hit] = Number(isMatch || hit === a || hit === b || hit === c);
      }
      circle.fit(hits, isChosen);
      if (circle.isInRange(settings)) candidates.add(circle, matches);
    }
    mergeDuplicates(candidates, settings);
  };
}

/** A ring loses its hits to a like one that has more, or as many and comes first. */
function mergeDuplicates({ count, circles, hits }: Rings, { mergeCentreMm, mergeRadiusMm }: RichSettings): void {
  let duplicates = 0;
  for (let ring = 0; ring < count; ring++) {
    for (let other = 0; other < count; other++) {
      const [a, b] = [circles[ring], circles[other]];
      const isAlike = Math.hypot(a.x - b.x, a.y - b.y) < mergeCentreMm && Math.abs(a.radius - b.radius) < mergeRadiusMm;
      const isBetter = hits[other] > hits[ring] || (hits[other] === hits[ring] && other < ring);
      if (isAlike && isBetter) duplicates |= 1 << ring;
    }
  }
  for (let ring = 0; ring < count; ring++) if ((duplicates >> ring) & 1) hits[ring] = 0;
}
