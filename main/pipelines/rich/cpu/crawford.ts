import { MAX_HITS, type RichSettings } from '../../../../common/rich.js';
import { Circle } from './circle.js';
import type { Finder } from './rings.js';

/** One ring through all hits. */
export function crawfordFinder({ minRingHits, minRadiusMm, maxRadiusMm }: RichSettings): Finder {
  const circle = new Circle();
  const all = new Uint8Array(MAX_HITS).fill(1);
  return (hits, rings) => {
    if (hits.count < minRingHits) return;
    circle.fit(hits, all);
    if (circle.radius >= minRadiusMm && circle.radius <= maxRadiusMm) rings.add(circle, hits.count);
  };
}
