import { MAX_RINGS, type RichSettings } from '../../../../common/rich/rich.js';
import { MAX_CANDIDATES, minKeptHits } from '../tuning.js';
import { Circle } from './circle.js';
import type { Hits } from './hits.js';

/** A finder's candidates, or the rings that are kept of them. */
export class Rings {
  count = 0;
  /** There was a further ring, and no room for it. */
  isOverflowing = false;
  /** The finder ran out of work before it had finished. */
  isCutShort = false;
  readonly circles = Array.from({ length: MAX_CANDIDATES }, () => new Circle());
  readonly hits = new Int32Array(MAX_CANDIDATES);

  add({ x, y, radius }: Circle, hits: number): void {
    this.circles[this.count].set(x, y, radius);
    this.hits[this.count++] = hits;
  }

  /** Takes the candidates that have hits and a radius within the limits, those with the most hits first. */
  keep(candidates: Rings, settings: RichSettings): void {
    const minHits = minKeptHits(settings);
    const { hits, circles, count } = candidates;
    for (let ring = 0; ring < count; ring++) if (!circles[ring].isInRange(settings)) hits[ring] = 0;
    this.count = 0;
    this.isOverflowing = false;
    this.isCutShort = candidates.isCutShort;
    for (;;) {
      let best = 0;
      for (let ring = 1; ring < count; ring++) if (hits[ring] > hits[best]) best = ring;
      if (count === 0 || hits[best] < minHits) return;
      this.isOverflowing = this.count === MAX_RINGS;
      if (this.isOverflowing) return;
      this.add(circles[best], hits[best]);
      hits[best] = 0;
    }
  }
}

/** Adds to `candidates`, which starts empty. */
export type Finder = (hits: Hits, candidates: Rings) => void;
