import { learnCorrelation, type Learnt } from './offset-search.js';
import type { PlanePair, Sample } from './plane-pair.js';

/** An edge is moved inwards until it is this sure, as a log-likelihood ratio. */
const SURE = 7;
/** Fewer clusters or triggers, or a plane with more noise, cannot show that particles were seen and yet not matched. */
const UNMATCHED = { clusters: 100, steps: 50, leastMatched: 0.3 };

/** What a match and a miss each say for "in step", as log-likelihood ratios. */
export function weightsOf({ matched, accidental }: Learnt): { match: number; miss: number } {
  // Less than was measured, since beam and noise change.
  const expected = accidental + 0.8 * (matched - accidental);
  return { match: Math.log(expected / accidental), miss: Math.log((1 - expected) / (1 - accidental)) };
}

/** Walks from `start` towards `end`, and gives the last cluster up to which the offset surely holds. */
export function lastSure(
  pair: PlanePair,
  learnt: Learnt,
  offset: number,
  start: number,
  end: number,
): number | undefined {
  const { match, miss } = weightsOf(learnt);
  const step = Math.sign(end - start);
  const weight = (index: number): number => (pair.matches(index, offset, learnt.correlation) ? match : miss);
  let [sum, most, edge] = [0, 0, start - step];
  for (let index = start; index !== end; index += step) if ((sum += weight(index)) > most) [most, edge] = [sum, index];
  if (most < SURE) return undefined;
  for (sum = 0; ; edge -= step) if ((sum += weight(edge)) >= SURE || edge === start) return edge;
}

/** The first cluster that belongs to the later offset rather than to the earlier. */
export function changePoint(
  pair: PlanePair,
  { correlation }: Learnt,
  { from, to }: Sample,
  earlier: number,
  later: number,
): number {
  let [lead, most, change] = [0, 0, from];
  for (let index = from; index < to; index++) {
    lead += Number(pair.matches(index, earlier, correlation)) - Number(pair.matches(index, later, correlation));
    if (lead > most) [most, change] = [lead, index + 1];
  }
  return change;
}

/**
 * Whether a plane went on seeing particles in a sample that does not correlate. If its hits stopped with the correlation,
 * or the beam did, the plane is inefficient or idle, and not out of step.
 */
export function sawParticles(pair: PlanePair, learnt: Learnt, sample: Sample, inStep: Sample, offset: number): boolean {
  const { own, partner } = pair;
  const { matched, accidental } = learnt;
  if (sample.to - sample.from < UNMATCHED.clusters || matched - accidental < UNMATCHED.leastMatched) return false;
  if (own.key(sample.to - 1) - own.key(sample.from) < UNMATCHED.steps * pair.step) return false;
  if (inStep.to - inStep.from < 2 || pair.evidence(sample, offset, learnt.correlation, 1)) return false;
  const ratesIn = ({ from, to }: Sample): { share: number; beam: number } => {
    const [first, last] = [own.key(from), own.key(to - 1)];
    const partnerClusters = partner.indexOf(last + offset) - partner.indexOf(first + offset);
    return { share: (to - from) / partnerClusters, beam: partnerClusters / (last - first) };
  };
  const [now, before] = [ratesIn(sample), ratesIn(inStep)];
  const ratio = now.share / before.share;
  if (!(now.beam > before.beam / 2 && ratio > 1 - matched / 3 && ratio < 1.5)) return false;
  // A plane that was moved for a while correlates in another place.
  return learnCorrelation(pair, sample, offset, [])?.offset !== offset;
}
