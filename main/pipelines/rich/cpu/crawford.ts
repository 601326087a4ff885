import { MAX_HITS } from '../../../../common/rich/rich.js';
import { Circle } from './circle.js';
import type { Finder } from './rings.js';

/** One ring through all hits. */
export function crawfordFinder(): Finder {
  const circle = new Circle();
  const all = new Uint8Array(MAX_HITS).fill(1);
  return (hits, candidates) => {
    circle.fit(hits, all);
    candidates.add(circle, hits.count);
  };
}
