import { medianOf } from '../../../../common/statistics/median.js';
import { placeInPartner } from './find-offset.js';
import { type Correlation, type PlanePair, type Sample, WRONG_STEPS } from './plane-pair.js';

/** In tolerances, to either side. */
const REACH = 4;
/** With a larger share of chance pairs, the peak's shape cannot be seen. */
const MAX_CHANCE_SHARE = 1 / 3;

/** Between the plane's clusters and the partner's at the same place, near an offset. */
function timeDifferences(pair: PlanePair, { from, to }: Sample, offset: number, correlation: Correlation): number[] {
  const { own, partner, tolerance } = pair;
  const differences: number[] = [];
  for (let index = from; index < to; index++) {
    const key = own.key(index);
    const place = placeInPartner(own, index, correlation);
    const end = partner.indexOf(key + offset + REACH * tolerance);
    for (let at = partner.indexOf(key + offset - REACH * tolerance); at < end; at++) {
      if (place.every((mm, axis) => Math.abs(partner.float(at, axis) - mm) <= correlation.reachMm[axis]))
        differences.push(partner.key(at) - key);
    }
  }
  return differences;
}

/** The middle of the peak in time near an offset that correlates, and how far from it another offset is just as good. */
export function timePeak(
  pair: PlanePair,
  sample: Sample,
  offset: number,
  correlation: Correlation,
): { middle: number; leeway: number } {
  const { tolerance, step } = pair;
  const differences = timeDifferences(pair, sample, offset, correlation);
  const byChance = timeDifferences(pair, sample, offset + WRONG_STEPS[0] * step, correlation).length;
  if (byChance >= MAX_CHANCE_SHARE * differences.length) return { middle: offset, leeway: tolerance / 2 };
  const middle = medianOf(differences);
  const spread = 2 * medianOf(differences.map((difference) => Math.abs(difference - middle)));
  // A wider peak has been cut off by the reach.
  const leeway = spread > 1.5 * tolerance ? 2 * REACH * tolerance : Math.max(tolerance / 2, spread);
  return { middle: Math.round(middle), leeway };
}
