import { SEARCH_RANGE } from './find-offset.js';
import { findOffset, learnCorrelation, type Learnt, searchCentres } from './offset-search.js';
import type { PlanePair, Sample } from './plane-pair.js';
import { changePoint, lastSure, sawParticles, weightsOf } from './stretch-edges.js';

/** Clusters in a search's sample. It grows until it settles the offset. */
const SAMPLE = { least: 16, most: 1024, growth: 2 };
/** Before the correlation is known, a wide search is costly, so it is made only with samples of these sizes. */
const WIDE_SAMPLES = [128, SAMPLE.most];
const MAX_SKIPPED_CLUSTERS = 2 ** 18;
/** After so many wide searches in vain, ever fewer are made. */
const MAX_VAIN_SEARCHES = 4;
/** The offset is doubted at this log-likelihood ratio, or when a neighbouring one leads by this many matches. */
const DOUBT = { logRatio: 10, matches: 12 };
/** A change of offset may lie this many clusters before the first doubt. */
const LOOK_BACK = 64;
/** Live, a plane that counts too low can be matched only once the partner has gone on by so many triggers or clusters. */
const RETRY_LEADS = [1024, 3072, SEARCH_RANGE];
const MAX_STRETCHES = 2000;

/** As `Stretch`, with infinite ends. */
export interface FollowedStretch {
  from: number;
  to: number;
  offset: number | null;
}

/** Follows, cluster by cluster, the offset under which a plane's hits correlate with its partner's. */
export class StepFollower {
  /** In order. The plane's keys between two of them are in doubt. None while no correlation has been found. */
  readonly stretches: FollowedStretch[] = [];
  private learnt: Learnt | undefined;
  private learntAt = -1;
  private offset = 0;
  /** The clusters of the last stretch that has an offset, as far as they are sure. */
  private readonly inStep: Sample = { from: 0, to: 0 };
  private next = 0;
  private doubt = 0;
  /** Of the offsets one trigger, or one tolerance, below and above. */
  private readonly neighbourLeads = [0, 0];
  /** While the offset is sought. */
  private search: { from: number; size: number; skip: number } | undefined = {
    from: 0,
    size: SAMPLE.least,
    skip: SAMPLE.most,
  };
  private vainSearches = 0;
  /** A sample that this search has tried in vain, before the partner's later hits were known. */
  private early: { sample: Sample; retries: number } | undefined;
  /** In a row, as when noise comes and goes. After a few, only full samples are searched widely. */
  private falseDoubts = 0;

  constructor(private readonly pair: PlanePair) {}

  /** The plane's key from which on the verdict may yet change. */
  get doubtedFrom(): number {
    const { own } = this.pair;
    const hasGivenUp = this.search !== undefined && this.search.skip > SAMPLE.most;
    return hasGivenUp || this.inStep.to >= own.count ? Infinity : own.key(Math.max(own.first, this.inStep.to));
  }

  /** Goes as far as it can while the partner's hits before `completeBefore` are known. Infinity ends the run. */
  advance(completeBefore: number): void {
    while (this.search ? this.seek(completeBefore) : this.follow(completeBefore));
  }

  /** True if the offset has fallen into doubt. */
  private follow(completeBefore: number): boolean {
    const { pair, offset, inStep, neighbourLeads: leads } = this;
    const { correlation } = this.learnt!;
    const { match, miss } = weightsOf(this.learnt!);
    const { own, step } = pair;
    this.next = Math.max(this.next, own.first);
    while (this.next < own.count && own.key(this.next) + offset + step < completeBefore) {
      const index = this.next++;
      const isMatch = pair.matches(index, offset, correlation);
      this.doubt = Math.max(0, this.doubt - (isMatch ? match : miss));
      for (let side = 0; side < 2; side++) {
        if (isMatch && leads[side] === 0) continue;
        const lead =
          Number(pair.matches(index, offset + (2 * side - 1) * (pair.tolerance || 1), correlation)) - Number(isMatch);
        // It fades, or a plane's noise would reach any lead in the end.
        leads[side] = Math.max(0, leads[side] + lead - 1 / 64);
      }
      if (this.doubt + leads[0] + leads[1] === 0) {
        // An event that has matched needs no further look.
        while (this.next < own.count && own.key(this.next) === own.key(index)) this.next++;
        inStep.to = this.next;
      } else if (this.doubt > DOUBT.logRatio || Math.max(leads[0], leads[1]) > DOUBT.matches) {
        const size = Math.max(SAMPLE.least, Math.min(SAMPLE.most, this.next - inStep.to));
        this.search = { from: Math.max(inStep.to, this.next - size), size, skip: SAMPLE.most };
        return true;
      }
    }
    return false;
  }

  /** One attempt. False if it must wait for more clusters, or there are none. */
  private seek(completeBefore: number): boolean {
    const { own, tolerance } = this.pair;
    const search = this.search!;
    if (this.retryEarly()) return true;
    const from = (search.from = Math.max(search.from, own.first));
    const sample = { from, to: Math.min(own.count, from + search.size) };
    const isLast = completeBefore === Infinity && sample.to === own.count;
    if (!isLast && (sample.to < from + search.size || own.key(sample.to - 1) + tolerance >= completeBefore))
      return false;
    const isFull = isLast || search.size >= SAMPLE.most;
    const { vainSearches } = this;
    const isWide = isLast || vainSearches < MAX_VAIN_SEARCHES || Number.isInteger(Math.log2(vainSearches));
    if (from < sample.to && this.attempt(sample, isFull, isWide)) return true;
    if (!isFull) {
      search.size = Math.min(SAMPLE.most, SAMPLE.growth * search.size);
      return true;
    }
    this.vainSearches++;
    if (isWide && completeBefore < Infinity) this.early ??= { sample, retries: 0 };
    if (this.learnt) this.loseStep(sample.to);
    search.from += search.skip;
    // The run's end is never skipped, or all that follows a long fault would go unseen.
    if (completeBefore === Infinity) search.from = Math.min(search.from, Math.max(sample.to, own.count - SAMPLE.most));
    search.skip = Math.min(MAX_SKIPPED_CLUSTERS, 4 * search.skip);
    return !isLast;
  }

  private retryEarly(): boolean {
    const { own, partner, tolerance } = this.pair;
    if (this.early && (this.early.retries === RETRY_LEADS.length || this.early.sample.from < own.first))
      this.early = undefined;
    if (!this.early) return false;
    const { sample, retries } = this.early;
    const key = own.key(sample.to - 1) + this.offset;
    if ((tolerance > 0 ? partner.count - partner.indexOf(key) : partner.lastKey - key) < RETRY_LEADS[retries])
      return false;
    this.early.retries++;
    if (!this.attempt(sample, true, true)) return false;
    if (this.search) this.search.from = sample.from;
    return true;
  }

  private attempt(sample: Sample, isFull: boolean, isWide: boolean): boolean {
    const { pair, learnt, inStep } = this;
    if (this.stretches.length >= MAX_STRETCHES) return false;
    if (!isFull && !pair.canTell(sample)) return false;
    const lastMatch = this.stretches.length > 0 ? Math.max(pair.own.first, inStep.to - 1) : undefined;
    const isDue = isFull || this.falseDoubts < MAX_VAIN_SEARCHES;
    const centres = isWide && isDue ? searchCentres(pair, sample, this.offset, lastMatch) : [];
    const offset = learnt && findOffset(pair, sample, learnt, this.offset, centres, isFull);
    if (offset !== undefined) return this.takeStep(sample, offset);
    // A plane that has been moved correlates in another way.
    if ((learnt && !isFull) || this.learntAt === sample.from) return false;
    const isWorthIt = isFull || WIDE_SAMPLES.includes(sample.to - sample.from);
    const anew = learnCorrelation(pair, sample, this.offset, isWorthIt ? centres : []);
    if (!anew) return false;
    [this.learnt, this.learntAt] = [anew, sample.from];
    // The offset may change within the sample, so its beginning is searched again.
    this.search!.size = SAMPLE.least;
    return true;
  }

  private takeStep(sample: Sample, offset: number): true {
    const { pair, stretches, inStep } = this;
    const learnt = this.learnt!;
    const isFirst = stretches.length === 0;
    if (stretches.at(-1)?.offset === null) stretches.pop();
    const from = Math.max(pair.own.first, inStep.from, inStep.to - LOOK_BACK);
    const change =
      isFirst || offset === this.offset
        ? from
        : changePoint(pair, learnt, { from, to: sample.to }, this.offset, offset);
    const start = lastSure(pair, learnt, offset, sample.to - 1, change - 1) ?? sample.from;
    const end = isFirst ? from : this.endOfStep(from, offset === this.offset ? start : change);
    const after = { from: start, to: sample.to };
    const isUnmatched = sawParticles(
      pair,
      learnt,
      { from: end, to: start },
      isFirst ? after : this.heldInStep(),
      isFirst ? offset : this.offset,
    );
    const last = stretches.at(-1);
    if (last && offset === this.offset && !isUnmatched) last.to = Infinity;
    else {
      if (last) last.to = this.keyAt(end);
      const startKey = last || isUnmatched ? Math.max(last?.to ?? -Infinity, pair.own.key(start)) : -Infinity;
      if (isUnmatched) stretches.push({ from: last?.to ?? -Infinity, to: startKey, offset: null });
      stretches.push({ from: startKey, to: Infinity, offset });
      inStep.from = start;
    }
    // The sample's end is followed again, since the offset may change once more within it.
    const sureTo = (lastSure(pair, learnt, offset, start, sample.to) ?? start) + 1;
    inStep.to = this.next = Math.max(sureTo, Math.floor((sample.from + sample.to) / 2) + 1);
    this.falseDoubts = offset === this.offset ? this.falseDoubts + 1 : 0;
    [this.offset, this.doubt, this.search, this.early] = [offset, 0, undefined, undefined];
    this.neighbourLeads.fill(0);
    return true;
  }

  /** No offset fits the clusters up to `to`. */
  private loseStep(to: number): void {
    const { pair, stretches, inStep } = this;
    const last = stretches.at(-1);
    if (!last || last.offset === null) return;
    const end = this.endOfStep(Math.max(pair.own.first, inStep.from, inStep.to - LOOK_BACK), to);
    if (!sawParticles(pair, this.learnt!, { from: end, to }, this.heldInStep(), this.offset)) return;
    last.to = this.keyAt(end);
    stretches.push({ from: last.to, to: Infinity, offset: null });
  }

  private heldInStep(): Sample {
    return { from: Math.max(this.pair.own.first, this.inStep.from), to: this.inStep.to };
  }

  /** The cluster after the last that surely has the present offset. */
  private endOfStep(from: number, to: number): number {
    return (lastSure(this.pair, this.learnt!, this.offset, from, Math.max(from, to)) ?? from) + 1;
  }

  /** Where a stretch ends whose last cluster is the one before `end`. */
  private keyAt(end: number): number {
    return this.pair.own.key(end - 1) + this.pair.step;
  }
}
