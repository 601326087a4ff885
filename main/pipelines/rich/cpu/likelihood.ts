import type { RichSettings } from '../../../../common/rich/rich.js';
import { FITTED_RINGS } from '../layout.js';
import { GAIN_STEPS, MAX_CANDIDATES, TUNING, WORK } from '../tuning.js';
import type { Hits } from './hits.js';
import { Mixture } from './mixture.js';
import { type Finder, Rings } from './rings.js';
import { radiusCost, SeedSearch } from './seeds.js';

/**
 * Adds rings while they pay, refitting all after each. A ring found early may straddle two real ones, so each is then
 * taken out in turn and sought again among the others; the likelier set stays. A search that would take the event
 * beyond `maxWork` is not begun, and the likeliest set so far is the result.
 */
export function likelihoodFinder(settings: RichSettings): Finder {
  const mixture = new Mixture(settings);
  const seeds = new SeedSearch(settings);
  const best = new Rings();
  let [searches, work] = [0, 0];

  function neededGain(hitCount: number, ringCount: number): number {
    const { freeCount, gain } = seeds;
    const crowd = Math.max(0, freeCount - gain / TUNING.hitGain - 2);
    const brightness = Math.max(1, (hitCount - freeCount) / (TUNING.brightHits * Math.max(ringCount, 1)));
    const needed = (settings.minRingGain - TUNING.refitGain) * brightness;
    const pileUp = ringCount >= FITTED_RINGS ? TUNING.pileUpCost : 0;
    return needed + pileUp + Math.min(TUNING.crowdCost * crowd, TUNING.maxCrowdCost);
  }

  /** Returns the log-likelihood, in `GAIN_STEPS`. */
  function grow(hits: Hits, rings: Rings, replaced: number): number {
    const limit = replaced > 0 ? rings.count + replaced : MAX_CANDIDATES;
    for (;;) {
      mixture.weigh(hits, rings);
      work += WORK.step;
      if (rings.count === limit) break;
      const searchWork = seeds.prepare(hits, mixture.density);
      if (seeds.freeCount < TUNING.minFreeHits) break;
      work += searchWork;
      rings.isCutShort = work > settings.maxWork;
      if (rings.isCutShort) break;
      seeds.run(hits, mixture.density, searches++);
      // A replacement is judged afterwards, by the likelihood of the whole event.
      if (seeds.gain <= (replaced > 0 ? settings.minRingGain / 2 : neededGain(hits.count, rings.count))) break;
      rings.add(seeds.best, 0);
      mixture.refit(hits, rings);
    }
    let steps = 0;
    for (let hit = 0; hit < hits.count; hit++) steps += Math.floor(GAIN_STEPS * Math.log(mixture.density[hit]));
    for (let ring = 0; ring < rings.count; ring++) {
      const costs = settings.minRingGain + Math.min(radiusCost(rings.circles[ring].radius, settings), 100);
      steps -= Math.floor(GAIN_STEPS * costs);
    }
    return steps;
  }

  function countOwnHits({ count, xMm, yMm }: Hits, rings: Rings): void {
    let noise = 0;
    for (let hit = 0; hit < count; hit++) {
      let [owner, nearestMm] = [-1, TUNING.reachSigmas * settings.hitSigmaMm];
      for (let ring = 0; ring < rings.count; ring++) {
        const distanceMm = Math.abs(rings.circles[ring].residual(xMm[hit], yMm[hit]));
        if (distanceMm >= nearestMm) continue;
        owner = ring;
        nearestMm = distanceMm;
      }
      if (owner >= 0) rings.hits[owner]++;
      else noise++;
    }
    const needed = Math.min(TUNING.minOwnHits + TUNING.ownHitsPerNoise * (noise - 1), TUNING.sureOwnHits);
    for (let ring = 0; ring < rings.count; ring++) if (rings.hits[ring] < needed) rings.hits[ring] = 0;
  }

  return (hits, rings) => {
    searches = work = 0;
    rings.isCutShort = false;
    let bestSteps = grow(hits, rings, 0);
    copyRings(rings, best, 0, rings.count);
    const singles = rings.count > 1 ? rings.count : 0;
    const trials = rings.count >= TUNING.crowdedRings ? 2 * singles : singles;
    // The ring whose turn it is; a successful trial puts its new rings last.
    let turn = 0;
    for (let trial = 0; trial < trials && best.count > 1 && !rings.isCutShort; trial++) {
      const replaced = trial < trials - singles ? 2 : 1;
      copyRings(best, rings, turn + replaced, best.count - replaced);
      if (trials > singles) mixture.refit(hits, rings);
      const steps = grow(hits, rings, replaced);
      turn++;
      if (steps <= bestSteps) continue;
      [bestSteps, turn] = [steps, 0];
      copyRings(rings, best, 0, rings.count);
    }
    copyRings(best, rings, 0, best.count);
    for (let refit = 0; refit < TUNING.finalRefits; refit++) mixture.refit(hits, rings);
    countOwnHits(hits, rings);
  };
}

/** `count` rings from `first` on, going round. */
function copyRings(from: Rings, to: Rings, first: number, count: number): void {
  to.count = 0;
  for (let ring = 0; ring < count; ring++) to.add(from.circles[(first + ring) % from.count], 0);
}
