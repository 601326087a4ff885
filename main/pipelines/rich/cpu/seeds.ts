import { MAX_HITS, type RichSettings } from '../../../../common/rich/rich.js';
import { GAIN_STEPS, TUNING, WORK } from '../tuning.js';
import { Circle } from './circle.js';
import type { Hits } from './hits.js';

/** The same on both back ends, so that they try the same triplets. */
function scramble(word: number): number {
  let mixed = Math.imul(word, 0x9e3779b1);
  mixed = Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
}

/** What a radius costs beyond `minRingGain`: fast tracks are the most common, and none is faster than light. */
export function radiusCost(radiusMm: number, { fullRadiusMm, hitSigmaMm }: RichSettings): number {
  const excessMm = radiusMm - fullRadiusMm;
  return excessMm > 0 ? (excessMm / hitSigmaMm) ** 2 : (-TUNING.smallRingCost * excessMm) / fullRadiusMm;
}

/** Circles through triplets of free hits, scored by what all hits would gain from them. */
export class SeedSearch {
  /** Of the last search. */
  readonly best = new Circle();
  gain = 0;
  freeCount = 0;
  private rounds = 0;
  private readonly free = new Int32Array(MAX_HITS);
  private readonly gains = new Float64Array(MAX_HITS);

  constructor(private readonly settings: RichSettings) {}

  /** Lists the hits that no ring explains, and returns the work of a search among them. */
  prepare({ count }: Hits, density: Float64Array): number {
    this.freeCount = 0;
    for (let hit = 0; hit < count; hit++) if (density[hit] < TUNING.freeDensity) this.free[this.freeCount++] = hit;
    this.rounds = Math.min(1 + Math.floor(this.freeCount ** 2 / TUNING.freeSquaredPerRound), TUNING.maxRounds);
    return this.rounds * (WORK.round + count);
  }

  /** After `prepare`. `search` numbers the event's searches, so that each tries other triplets. */
  run({ count, xMm, yMm }: Hits, density: Float64Array, search: number): void {
    const { free, freeCount, rounds, gains, settings } = this;
    for (let hit = 0; hit < count; hit++) gains[hit] = Math.log(1 + 1 / density[hit]) - TUNING.sharingCost;

    const reachMm = TUNING.reachSigmas * settings.hitSigmaMm;
    let bestSteps = 0;
    for (let seed = 0; seed < rounds * TUNING.roundSeeds; seed++) {
      const bits = scramble((search << 16) + seed + 1);
      const first = ((bits >>> 22) * freeCount) >>> 10;
      const second = (((bits >>> 12) & 1023) * (freeCount - 1)) >>> 10;
      const third = (((bits >>> 2) & 1023) * (freeCount - 2)) >>> 10;
      const a = free[first];
      const b = free[second + Number(second >= first)];
      const skipped = third + Number(third >= second);
      const c = free[skipped + Number(skipped >= first)];
      const ux = xMm[b] - xMm[a];
      const uy = yMm[b] - yMm[a];
      const vx = xMm[c] - xMm[a];
      const vy = yMm[c] - yMm[a];
      const cross = 2 * (ux * vy - uy * vx);
      const toX = (vy * (ux * ux + uy * uy) - uy * (vx * vx + vy * vy)) / cross;
      const toY = (ux * (vx * vx + vy * vy) - vx * (ux * ux + uy * uy)) / cross;
      const squared = toX * toX + toY * toY;
      const radius = Math.sqrt(squared);
      if (!(radius >= settings.minRadiusMm && radius <= settings.maxRadiusMm)) continue;

      // Near the circle, d² - r² is 2r times the residual, which saves a square root for every hit.
      const [x, y, scale] = [xMm[a] + toX, yMm[a] + toY, 1 / (2 * radius * reachMm)];
      let gain = -radiusCost(radius, settings);
      for (let hit = 0; hit < count; hit++) {
        const residual = scale * ((xMm[hit] - x) ** 2 + (yMm[hit] - y) ** 2 - squared);
        const closeness = 1 - residual * residual;
        gain += 0.5 * gains[hit] * (closeness + Math.abs(closeness));
      }
      const steps = Math.floor(GAIN_STEPS * gain);
      if (steps <= bestSteps) continue;
      bestSteps = steps;
      this.best.set(x, y, radius);
    }
    this.gain = bestSteps / GAIN_STEPS;
  }
}
