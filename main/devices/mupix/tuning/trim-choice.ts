import { spreadOf } from './s-curves.js';

/** So many pixels tell the best strength; more only take time. */
const SAMPLE = 2000;
const STRENGTHS = 64;
const LEVELS = 40;

/** Thresholds with every trim at 0; null where it is not known. */
export type Untrimmed = readonly (number | null)[];

const trimFor = (baseV: number, levelV: number, stepV: number, maxTrim: number): number =>
  Math.max(0, Math.min(maxTrim, Math.round((levelV - baseV) / stepV)));

/** The trims that bring each pixel nearest to `levelV`. A pixel without a fit may be a noisy one, and gets the highest. */
export function trimsFor(untrimmed: Untrimmed, levelV: number, stepV: number, maxTrim: number): number[] {
  return untrimmed.map((baseV) => (baseV === null ? maxTrim : trimFor(baseV, levelV, stepV, maxTrim)));
}

/**
 * The strength, and the level to trim to, that leave the least dispersion: weak trims do not reach the outliers, and
 * strong ones have coarse steps. `voltsPerCode` is one trim step at strength 1.
 */
export function chooseTrimming(
  untrimmed: Untrimmed,
  voltsPerCode: number,
  maxTrim: number,
  [weakest, strongest]: readonly [number, number],
): { strength: number; levelV: number } {
  const known = untrimmed.filter((baseV) => baseV !== null);
  const sample = known.filter((_, index) => index % Math.ceil(known.length / SAMPLE) === 0);
  const { meanV, rmsV } = spreadOf(sample);
  // A range of more than ten sigmas is never the best.
  const limit = Math.max(weakest, Math.min(strongest, Math.ceil((10 * rmsV) / maxTrim / voltsPerCode)));
  let best = { strength: weakest, levelV: meanV, cost: Infinity };
  for (let strength = weakest; strength <= limit; strength += Math.ceil(limit / STRENGTHS)) {
    const stepV = strength * voltsPerCode;
    for (let level = 0; level <= LEVELS; level++) {
      const levelV = meanV + (maxTrim * stepV) / 2 + rmsV * (level / LEVELS - 0.5);
      let cost = 0;
      for (const baseV of sample) cost += (baseV + stepV * trimFor(baseV, levelV, stepV, maxTrim) - levelV) ** 2;
      if (cost < best.cost) best = { strength, levelV, cost };
    }
  }
  return best;
}
