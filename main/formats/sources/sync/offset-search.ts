import { bestCorrelation, CORRELATION_TRIALS } from './find-correlation.js';
import { offsetByCrossCorrelation, offsetByVote, SEARCH_RANGE } from './find-offset.js';
import type { RecordLog } from '../record-log.js';
import type { Correlation, Evidence, PlanePair, Sample } from './plane-pair.js';
import { timePeak } from './time-peak.js';

/** A leap of the partner's counter is looked for among this many of its clusters. */
const LEAP_CLUSTERS = 2 ** 14;
/** Net matches, and their standard deviations, by which one offset must beat another. */
const BETTER = { matches: 9, sigmas: 3 };

export interface Learnt extends Evidence {
  correlation: Correlation;
  offset: number;
}

function largestStep(log: RecordLog, from: number, to: number): number {
  let largest = 0;
  for (let at = Math.max(from, log.first) + 1; at < Math.min(to, log.count); at++) {
    largest = Math.max(largest, log.key(at) - log.key(at - 1));
  }
  return largest;
}

/**
 * The offsets around which to search: the last one, and what a leap of either counter would have made of it. Before any
 * cluster has matched, the two may simply count from different numbers.
 */
export function searchCentres(
  { own, partner, tolerance }: PlanePair,
  sample: Sample,
  offset: number,
  lastMatch?: number,
): number[] {
  if (partner.count === 0) return [];
  const partnerFrom = lastMatch === undefined ? partner.first : partner.indexOf(own.key(lastMatch) + offset);
  const others =
    lastMatch === undefined
      ? [partner.key(partner.first) - own.key(own.first)]
      : [
          offset - largestStep(own, lastMatch, sample.to),
          offset + largestStep(partner, partnerFrom, partnerFrom + LEAP_CLUSTERS),
        ];
  const placeOf = (centre: number): number => (tolerance > 0 ? partner.indexOf(own.key(sample.from) + centre) : centre);
  return [offset, ...others.filter((centre) => Math.abs(placeOf(centre) - placeOf(offset)) > SEARCH_RANGE / 2)];
}

/** Finds how the planes correlate: under the expected offset, or else under one near these `centres`. */
export function learnCorrelation(
  pair: PlanePair,
  sample: Sample,
  expected: number,
  centres: number[],
): Learnt | undefined {
  const learnUnder = (offset: number | undefined): Learnt | undefined => {
    if (offset === undefined) return undefined;
    const correlation = bestCorrelation(pair, sample, offset);
    const trials = CORRELATION_TRIALS * (Math.abs(offset - expected) <= pair.step ? 1 : SEARCH_RANGE);
    const evidence = correlation && pair.evidence(sample, offset, correlation, trials);
    return evidence && { ...evidence, correlation, offset };
  };
  const isTimed = pair.tolerance > 0;
  let learnt = learnUnder(expected);
  if (!isTimed) learnt ??= learnUnder(expected - 1) ?? learnUnder(expected + 1);
  for (const centre of centres)
    learnt ??= learnUnder((isTimed ? offsetByVote : offsetByCrossCorrelation)(pair, sample, centre));
  return learnt;
}

/**
 * The offset under which a sample correlates. A slow sensor shares particles with neighbouring events, so several may;
 * the `current` one then stays unless another is clearly better. Undefined if the sample does not settle it.
 */
export function findOffset(
  pair: PlanePair,
  sample: Sample,
  learnt: Learnt,
  current: number,
  centres: number[],
  mustSettle: boolean,
): number | undefined {
  const { correlation, accidental } = learnt;
  const correlates = (offset: number, trials: number): boolean =>
    pair.evidence(sample, offset, correlation, trials, accidental) !== undefined;
  const lead = (offset: number, other: number): number =>
    pair.compare(sample, offset, other, correlation).reduce((wins, losses) => wins - losses);
  const withNeighbours = (offset: number): number[] =>
    pair.tolerance > 0 ? [offset] : [offset, offset - 1, offset + 1];
  const bestOf = (offsets: number[]): number =>
    offsets.reduce((best, offset) => (lead(offset, best) > 0 ? offset : best));

  let candidates = [current, learnt.offset].flatMap(withNeighbours).filter((offset) => correlates(offset, 1));
  for (const centre of centres) {
    if (candidates.length > 0) break;
    const voted = offsetByVote(pair, sample, centre, correlation);
    if (voted !== undefined && correlates(voted, 2 * SEARCH_RANGE)) candidates = [voted];
  }
  if (candidates.length === 0) return undefined;
  let best = bestOf(candidates);
  if (pair.tolerance > 0) {
    // Times correlate even where half of them miss the window, and a slow sensor's do under many offsets.
    const { middle, leeway } = timePeak(pair, sample, best, correlation);
    best = Math.abs(middle - current) <= leeway ? current : middle;
  }
  if (best === current) return current;
  const [wins, losses] = pair.compare(sample, best, current, correlation);
  if (wins - losses >= Math.max(BETTER.matches, BETTER.sigmas * Math.sqrt(wins + losses))) return best;
  if (!mustSettle) return undefined;
  return candidates.includes(current) ? current : best;
}
