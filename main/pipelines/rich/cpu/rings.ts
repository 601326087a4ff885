import { MAX_RINGS } from '../../../../common/rich.js';
import { Circle } from './circle.js';
import type { Hits } from './hits.js';

/** What a finder makes of an event. */
export class Rings {
  count = 0;
  /** There was a further ring, and no room for it. */
  isOverflowing = false;
  readonly circles = Array.from({ length: MAX_RINGS }, () => new Circle());
  readonly hits = new Int32Array(MAX_RINGS);

  clear(): void {
    this.count = 0;
    this.isOverflowing = false;
  }

  add({ x, y, radius }: Circle, hits: number): void {
    if (this.count === MAX_RINGS) {
      this.isOverflowing = true;
      return;
    }
    this.circles[this.count].set(x, y, radius);
    this.hits[this.count++] = hits;
  }
}

/** Adds to `rings`, which starts empty. */
export type Finder = (hits: Hits, rings: Rings) => void;
