import { PREDICTION } from '../fit-tables.js';
import { countLayers, firstLayer, lastLayer } from '../layers.js';
import { FRAME_KIND, MIN_TRACK_PLANES, STEP } from '../layout.js';
import type { TelescopeModel } from '../model.js';
import type { Search } from '../searches.js';
import { Candidate, toGlobal } from './candidate.js';
import type { Clusters } from './clusters.js';
import { ExhaustiveSearch } from './exhaustive.js';

// A cluster's score is that of the best track it seeds, or one of these.
const UNSEARCHED = -1;
const NO_TRACK = 1e30;
const TAKEN = 2e30;

/** Finds a frame's tracks, best first, each cluster used once. Mirrors `shaders/telescope/find.wgsl`. */
export class TrackFinder {
  private readonly candidate: Candidate;
  private readonly exhaustive: ExhaustiveSearch;
  private score = new Float64Array(0);
  private readonly chosen: Int32Array;
  private chosenLayers = 0;
  private frame = 0;
  private layerSet = 0;
  private furthestStep = 0;
  private work = 0;

  /** `onTrack` is called for each track that its frame owns. */
  constructor(
    private readonly model: TelescopeModel,
    private readonly clusters: Clusters,
    private readonly onTrack: (track: Candidate) => void,
  ) {
    const { layers, cuts } = model;
    this.candidate = new Candidate(layers, clusters);
    this.chosen = new Int32Array(layers.length);
    const load = (layer: number, cluster: number, point: Float64Array): boolean => {
      toGlobal(layers[layer], clusters, cluster, point);
      point[3] = clusters.ticks[cluster];
      return this.score[cluster] !== TAKEN;
    };
    const weight = (layer: number, axis: number): number => layers[layer].lineWeight[axis];
    this.exhaustive = new ExhaustiveSearch(layers.length, { load, weight }, cuts.windowTicks, cuts.maxSlope);
  }

  /** Too large to reconstruct: by its hits, or by the combinations that the finder would have to try. */
  isShower(frame: number): boolean {
    const { clusters, model } = this;
    if (clusters.kind(frame) !== FRAME_KIND.normal) return true;
    let most = 1;
    let second = 1;
    let product = 1;
    for (let rest = model.mainSearch.layerSet; rest !== 0; rest &= rest - 1) {
      const count = Math.max(1, clusters.end(frame, firstLayer(rest)) - clusters.start(frame, firstLayer(rest)));
      second = Math.max(second, Math.min(most, count));
      most = Math.max(most, count);
      product *= count;
    }
    return (model.setup.settings.finder === 'exhaustive' ? product : most * second) > model.cuts.showerCombinations;
  }

  /** Returns the furthest `STEP` reached, or `STEP.shower` if it ran out of its allowance of work. */
  find(frame: number, { layerSet, maxMissing }: Search): number {
    const { clusters } = this;
    if (this.score.length < clusters.ticks.length) this.score = new Float64Array(clusters.ticks.length);
    this.frame = frame;
    this.layerSet = layerSet;
    this.work = 0;
    const end = clusters.start(frame, clusters.layerCount);
    for (let cluster = clusters.start(frame, 0); cluster < end; cluster++) this.score[cluster] = UNSEARCHED;
    const layerCount = countLayers(layerSet);
    if (countLayers(this.layersWithFreeClusters()) < layerCount - maxMissing) return STEP.tooFewPlanes;
    this.furthestStep = STEP.noSeed;
    // Two layers have no χ² to choose by, and the road finder tries all their pairs anyway.
    if (this.model.setup.settings.finder === 'exhaustive' && layerCount >= MIN_TRACK_PLANES) {
      this.findExhaustively(maxMissing);
    } else this.findByRoads(maxMissing);
    return this.isOutOfWork ? STEP.shower : this.furthestStep;
  }

  private get isOutOfWork(): boolean {
    return this.work > this.model.cuts.maxWork;
  }

  /** Complete tracks take their clusters first. Then come those that lack more and more layers, outer ones too. */
  private findByRoads(maxMissing: number): void {
    for (let missing = 0; missing <= maxMissing; missing++) {
      for (let before = 0, fromFirst = this.layerSet; before <= missing; before++, fromFirst &= fromFirst - 1) {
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
    const { score, clusters, frame } = this;
    const first = clusters.start(frame, firstLayer(span));
    const end = clusters.end(frame, firstLayer(span));
    for (let seed = first; seed < end; seed++) if (score[seed] !== TAKEN) score[seed] = UNSEARCHED;
    while (!this.isOutOfWork) {
      let seed = -1;
      let lowest = NO_TRACK;
      let runnerUp = NO_TRACK;
      for (let other = first; other < end; other++) {
        runnerUp = Math.min(runnerUp, Math.max(lowest, score[other]));
        if (score[other] >= lowest) continue;
        lowest = score[other];
        seed = other;
      }
      if (seed < 0) return;
      score[seed] = this.chooseFromSeed(span, seed, maxMissing);
      if (score[seed] === NO_TRACK || score[seed] > runnerUp) continue;
      this.assembleChosen();
      this.takeCandidate();
    }
  }

  private chooseFromSeed(span: number, seed: number, maxMissing: number): number {
    const { candidate, clusters, score } = this;
    const { cuts } = this.model;
    const last = lastLayer(span);
    let best = NO_TRACK;
    for (let partner = clusters.start(this.frame, last); partner < clusters.end(this.frame, last); partner++) {
      this.work++;
      if (score[partner] === TAKEN || Math.abs(clusters.ticks[partner] - clusters.ticks[seed]) > cuts.windowTicks)
        continue;
      candidate.seed(firstLayer(span), seed, last, partner);
      // Also ranks, so that of two equally good tracks the one along the beam wins.
      const steepness = (candidate.slopeX ** 2 + candidate.slopeY ** 2) / cuts.maxSlope ** 2;
      if (steepness > 1) continue;
      this.reach(STEP.noCandidate);
      const chi2 = this.followRoad(span & ~candidate.layerSet, maxMissing);
      if (chi2 === NO_TRACK || !this.passesChi2(chi2) || chi2 + steepness >= best) continue;
      best = chi2 + steepness;
      this.chosenLayers = candidate.layerSet;
      for (let layer = 0; layer <= last; layer++) this.chosen[layer] = candidate.cluster[layer];
    }
    return best;
  }

  /** Adds the best cluster of each inner layer in turn, as a Kalman filter would, and returns χ². */
  private followRoad(innerLayers: number, maxMissing: number): number {
    const { candidate, clusters, frame, score } = this;
    const { cuts, findTables } = this.model;
    let chi2 = 0;
    for (let rest = innerLayers, missing = 0; rest !== 0; rest &= rest - 1) {
      const layer = firstLayer(rest);
      const at = candidate.predict(findTables, layer);
      const roadMm = Math.sqrt(cuts.roadChi2) * findTables.values[at + PREDICTION.sigmaX];
      const end = clusters.end(frame, layer);
      let best = -1;
      let bestChi2 = cuts.roadChi2;
      let cluster = clusters.firstFrom(frame, layer, candidate.xMm - roadMm);
      for (; cluster < end && clusters.xMm[cluster] <= candidate.xMm + roadMm; cluster++) {
        this.work++;
        if (score[cluster] === TAKEN || candidate.spreadWith(clusters.ticks[cluster]) > cuts.windowTicks) continue;
        const added = candidate.addedChi2(findTables, at, cluster);
        if (added >= bestChi2) continue;
        bestChi2 = added;
        best = cluster;
      }
      if (best >= 0) {
        candidate.add(layer, best);
        chi2 += bestChi2;
      } else if (++missing > maxMissing) return NO_TRACK;
    }
    return chi2;
  }

  /** For each set of layers that a track may have, the fullest first: the best combination until one fails. */
  private findExhaustively(maxMissing: number): void {
    const { layerSet } = this;
    for (let missing = 0; missing <= maxMissing; missing++) {
      // Steps through the subsets of the layer set, the whole set first.
      for (let subset = layerSet; subset !== 0; subset = (subset - 1) & layerSet) {
        if (countLayers(layerSet ^ subset) === missing) this.takeBestCombinations(subset);
        if (missing === 0) break;
      }
    }
  }

  private takeBestCombinations(layerSet: number): void {
    const { exhaustive, clusters, frame } = this;
    let combinations = 1;
    for (let layer = 0; layer < clusters.layerCount; layer++) {
      exhaustive.first[layer] = clusters.start(frame, layer);
      exhaustive.count[layer] = layerSet & (1 << layer) ? clusters.end(frame, layer) - clusters.start(frame, layer) : 0;
      combinations *= Math.max(1, exhaustive.count[layer]);
    }
    while (!this.isOutOfWork && (layerSet & ~this.layersWithFreeClusters()) === 0) {
      this.work += combinations;
      if (exhaustive.run() === Infinity) return;
      this.chosen.set(exhaustive.best);
      this.chosenLayers = layerSet;
      if (!this.passesChi2(this.assembleChosen())) return;
      this.takeCandidate();
    }
  }

  /** Makes the chosen clusters the candidate, and returns its χ². */
  private assembleChosen(): number {
    const { candidate, chosen, chosenLayers } = this;
    const { findTables } = this.model;
    const [first, last] = [firstLayer(chosenLayers), lastLayer(chosenLayers)];
    candidate.seed(first, chosen[first], last, chosen[last]);
    let chi2 = 0;
    for (let rest = chosenLayers & ~candidate.layerSet; rest !== 0; rest &= rest - 1) {
      const layer = firstLayer(rest);
      chi2 += candidate.addedChi2(findTables, candidate.predict(findTables, layer), chosen[layer]);
      candidate.add(layer, chosen[layer]);
    }
    return chi2;
  }

  private passesChi2(chi2: number): boolean {
    this.reach(STEP.badChi2);
    return chi2 <= this.model.cuts.maxChi2PerNdf * 2 * (countLayers(this.candidate.layerSet) - 2);
  }

  private takeCandidate(): void {
    const track = this.candidate;
    for (let rest = track.layerSet; rest !== 0; rest &= rest - 1) this.score[track.cluster[firstLayer(rest)]] = TAKEN;
    this.reach(STEP.tracked);
    if (this.clusters.owns(this.frame, track.earliestTicks)) this.onTrack(track);
  }

  private layersWithFreeClusters(): number {
    const { clusters, frame, score } = this;
    let layers = 0;
    for (let rest = this.layerSet; rest !== 0; rest &= rest - 1) {
      const layer = firstLayer(rest);
      const end = clusters.end(frame, layer);
      let cluster = clusters.start(frame, layer);
      while (cluster < end && score[cluster] === TAKEN) cluster++;
      if (cluster < end) layers |= 1 << layer;
    }
    return layers;
  }

  private reach(step: number): void {
    this.furthestStep = Math.max(this.furthestStep, step);
  }
}
