import * as tables from '../fit-tables.js';
import * as layerSets from '../layers.js';
import * as layout from '../layout.js';
import type { Candidate } from './candidate.js';
import * as clusterList from './clusters.js';
import type { SearchState } from './search-state.js';

// The compiler folds a module's own constants into code, but looks imported ones up on every use.
const { PREDICTION } = tables;
const { firstLayer, lastLayer } = layerSets;
const { STEP } = layout;
const { firstFrom } = clusterList;

// A seed's score is that of its best track, or one of these.
const UNSEARCHED = -1;
const NO_TRACK = 1e30;

// A cluster's claimant is the seed whose search depended on it, or one of these.
const NOBODY = -1;
const SEVERAL = -2;

/** A seed's best track, and what it cost to find. */
interface Choice {
  track: Candidate;
  work: number;
  /** It holds for as long as this is the finder's. */
  round: number;
}

/**
 * Joins each cluster of the first layer with each of the last, and follows the road between them. The GPU searches a seed
 * again before it takes its track. Here that is skipped where it would give the same, though its work is counted alike.
 */
export class RoadFinder {
  /** By seed, from the layer's first. */
  private scores = new Float64Array(0);
  private readonly choices: Choice[] = [];
  /** By cluster, from the frame's first. */
  private claimants = new Int32Array(0);
  /** A new one begins whenever a cluster is taken that another seed's search depended on. */
  private round = 0;
  private candidate: Candidate;
  /** Of the candidate, after `followRoad`. A double that is returned would be boxed. */
  private chi2 = NaN;
  private readonly roadSigmas: number;

  constructor(private readonly state: SearchState) {
    this.candidate = state.newCandidate();
    this.roadSigmas = Math.sqrt(state.model.cuts.roadChi2);
  }

  /** Complete tracks take their clusters first. Then come those that lack more and more layers, outer ones too. */
  find(layerSet: number, maxMissing: number): void {
    const { clusterCount } = this.state;
    if (this.scores.length < clusterCount) {
      this.scores = new Float64Array(2 * clusterCount);
      this.claimants = new Int32Array(2 * clusterCount);
    }
    for (let missing = 0; missing <= maxMissing; missing++) {
      for (let before = 0, fromFirst = layerSet; before <= missing; before++, fromFirst &= fromFirst - 1) {
        for (let after = 0, span = fromFirst; before + after <= missing; after++, span ^= 1 << lastLayer(span)) {
          this.takeBestFirst(span, missing - before - after);
        }
      }
    }
  }

  /**
   * Taking a track can only worsen the other seeds' scores. So a seed whose fresh score beats all the stale ones holds
   * the best track, and no list of candidates has to be kept.
   */
  private takeBestFirst(span: number, maxMissing: number): void {
    const { state, scores, claimants, choices } = this;
    const { clusters, frame, isTaken, firstCluster, clusterCount } = state;
    const first = clusters.start(frame, firstLayer(span));
    const seeds = clusters.end(frame, firstLayer(span)) - first;
    for (let seed = 0; seed < seeds; seed++)
      scores[seed] = isTaken[first + seed - firstCluster] ? NO_TRACK : UNSEARCHED;
    for (let own = 0; own < clusterCount; own++) claimants[own] = NOBODY;
    this.round = 0;
    while (!state.isOutOfWork) {
      let seed = -1;
      let lowest = NO_TRACK;
      let runnerUp = NO_TRACK;
      for (let other = 0; other < seeds; other++) {
        const score = scores[other];
        if (score < lowest) {
          runnerUp = lowest;
          lowest = score;
          seed = other;
        } else if (score < runnerUp) runnerUp = score;
        if (runnerUp === UNSEARCHED) break;
      }
      if (seed < 0) return;
      if (lowest !== UNSEARCHED && choices[seed].round === this.round) state.work += choices[seed].work;
      else this.chooseFromSeed(span, first, seed, maxMissing);
      if (scores[seed] === NO_TRACK || scores[seed] > runnerUp) continue;
      scores[seed] = NO_TRACK;
      this.take(choices[seed].track);
    }
  }

  private take(track: Candidate): void {
    const { state, claimants } = this;
    for (let rest = track.layerSet; rest !== 0; rest &= rest - 1) {
      if (claimants[track.cluster[firstLayer(rest)] - state.firstCluster] === SEVERAL) this.round++;
    }
    state.take(track);
  }

  /** Sets the seed's score, and its choice if it has a track. */
  private chooseFromSeed(span: number, first: number, seed: number, maxMissing: number): void {
    const { state, choices } = this;
    const { clusters, frame, isTaken, firstCluster, work: workBefore } = state;
    const { ticks } = clusters;
    const { windowTicks, maxSlope } = state.model.cuts;
    const last = lastLayer(span);
    const end = clusters.end(frame, last);
    let best = NO_TRACK;
    state.work += end - clusters.start(frame, last);
    for (let partner = clusters.start(frame, last); partner < end; partner++) {
      if (isTaken[partner - firstCluster] === 1 || Math.abs(ticks[partner] - ticks[first + seed]) > windowTicks)
        continue;
      const { candidate } = this;
      candidate.seed(firstLayer(span), first + seed, last, partner);
      const { slopeX, slopeY } = candidate;
      // Also ranks, so that of two equally good tracks the one along the beam wins.
      const steepness = (slopeX * slopeX + slopeY * slopeY) / (maxSlope * maxSlope);
      if (steepness > 1) continue;
      state.reach(STEP.noCandidate);
      const { work } = state;
      const isComplete = this.followRoad(span & ~candidate.layerSet, seed, maxMissing);
      if (isComplete || state.work > work) this.claim(partner, seed);
      if (!isComplete || !(this.chi2 <= state.maxChi2Of(candidate)) || this.chi2 + steepness >= best) continue;
      best = this.chi2 + steepness;
      while (choices.length <= seed) choices.push({ track: state.newCandidate(), work: 0, round: 0 });
      this.candidate = choices[seed].track;
      choices[seed].track = candidate;
    }
    this.scores[seed] = best;
    if (best === NO_TRACK) return;
    choices[seed].work = state.work - workBefore;
    choices[seed].round = this.round;
  }

  /** Adds the best cluster of each inner layer in turn, as a Kalman filter would. False if too many have none. */
  private followRoad(innerLayers: number, seed: number, maxMissing: number): boolean {
    const { candidate, state } = this;
    const { clusters, frame, isTaken, firstCluster } = state;
    const { xMm, ticks } = clusters;
    const { cuts, findTables } = state.model;
    let chi2 = 0;
    for (let rest = innerLayers, missing = 0; rest !== 0; rest &= rest - 1) {
      const layer = firstLayer(rest);
      const at = candidate.predict(findTables, layer);
      const roadMm = this.roadSigmas * findTables.values[at + PREDICTION.sigmaX];
      const end = clusters.end(frame, layer);
      let best = -1;
      let bestChi2 = +cuts.roadChi2;
      let cluster = firstFrom(xMm, clusters.start(frame, layer), end, candidate.xMm - roadMm);
      for (; cluster < end && xMm[cluster] <= candidate.xMm + roadMm; cluster++) {
        state.work++;
        if (isTaken[cluster - firstCluster] === 1 || candidate.spreadWith(ticks[cluster]) > cuts.windowTicks) continue;
        const added = candidate.addedChi2(findTables, at, cluster);
        if (added >= bestChi2) continue;
        bestChi2 = added;
        best = cluster;
      }
      if (best >= 0) {
        candidate.add(layer, best);
        this.claim(best, seed);
        chi2 += bestChi2;
      } else if (++missing > maxMissing) return false;
    }
    this.chi2 = chi2;
    return true;
  }

  private claim(cluster: number, seed: number): void {
    const own = cluster - this.state.firstCluster;
    const claimant = this.claimants[own];
    this.claimants[own] = claimant === NOBODY || claimant === seed ? seed : SEVERAL;
  }
}
