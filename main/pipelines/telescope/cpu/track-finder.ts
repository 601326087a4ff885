import { MIN_TRACK_PLANES } from '../../../../common/geometry/geometry.js';
import { countLayers, firstLayer, lastLayer } from '../layers.js';
import { FRAME_KIND, STEP } from '../layout.js';
import type { TelescopeModel } from '../model.js';
import type { Search } from '../searches.js';
import type { Candidate } from './candidate.js';
import type { Clusters } from './clusters.js';
import { ExhaustiveSearch } from './exhaustive.js';
import { RoadFinder } from './road-finder.js';
import { SearchState } from './search-state.js';

/** Finds a frame's tracks, best first, each cluster used once. Mirrors `shaders/telescope/find.wgsl`. */
export class TrackFinder {
  private readonly state: SearchState;
  private readonly roads: RoadFinder;
  private readonly exhaustive: ExhaustiveSearch;
  private readonly isExhaustive: boolean;
  /** The exhaustive search's best combination. */
  private readonly candidate: Candidate;

  /** `onTrack` is called for each track that its frame owns. */
  constructor(
    private readonly model: TelescopeModel,
    private readonly clusters: Clusters,
    onTrack: (track: Candidate) => void,
  ) {
    const { layers, cuts } = model;
    const state = (this.state = new SearchState(model, clusters, onTrack));
    this.roads = new RoadFinder(state);
    this.candidate = state.newCandidate();
    this.isExhaustive = model.setup.settings.finder === 'exhaustive';
    const load = (layer: number, cluster: number, point: Float64Array): boolean => {
      const placement = state.placements[layer];
      const xMm = clusters.xMm[cluster];
      const yMm = clusters.yMm[cluster];
      point[0] = placement.globalX(xMm, yMm);
      point[1] = placement.globalY(xMm, yMm);
      point[2] = placement.globalZ(xMm, yMm);
      point[3] = clusters.ticks[cluster];
      return state.isTaken[cluster - state.firstCluster] === 0;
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
    return (this.isExhaustive ? product : most * second) > model.cuts.showerCombinations;
  }

  /** Returns the furthest `STEP` reached, or `STEP.shower` if it ran out of its allowance of work. */
  find(frame: number, { layerSet, maxMissing }: Search): number {
    if (layerSet === 0) return STEP.tooFewPlanes;
    const { state } = this;
    state.begin(frame);
    const layerCount = countLayers(layerSet);
    if (countLayers(state.layersWithFreeClusters(layerSet)) < layerCount - maxMissing) return STEP.tooFewPlanes;
    // Two layers have no χ² to choose by, and the road finder tries all their pairs anyway.
    if (this.isExhaustive && layerCount >= MIN_TRACK_PLANES) this.findExhaustively(layerSet, maxMissing);
    else this.roads.find(layerSet, maxMissing);
    return state.isOutOfWork ? STEP.shower : state.furthestStep;
  }

  /** For each set of layers that a track may have, the fullest first: the best combination until one fails. */
  private findExhaustively(layerSet: number, maxMissing: number): void {
    for (let missing = 0; missing <= maxMissing; missing++) {
      // Steps through the subsets of the layer set, the whole set first.
      for (let subset = layerSet; subset !== 0; subset = (subset - 1) & layerSet) {
        if (countLayers(layerSet ^ subset) === missing) this.takeBestCombinations(subset);
        if (missing === 0) break;
      }
    }
  }

  private takeBestCombinations(layerSet: number): void {
    const { exhaustive, clusters, state, candidate } = this;
    const { frame } = state;
    let combinations = 1;
    for (let layer = 0; layer < clusters.layerCount; layer++) {
      exhaustive.first[layer] = clusters.start(frame, layer);
      exhaustive.count[layer] = layerSet & (1 << layer) ? clusters.end(frame, layer) - clusters.start(frame, layer) : 0;
      combinations *= Math.max(1, exhaustive.count[layer]);
    }
    while (!state.isOutOfWork && state.layersWithFreeClusters(layerSet) === layerSet) {
      state.work += combinations;
      if (exhaustive.run() === Infinity) return;
      if (!(this.assemble(layerSet, exhaustive.best) <= state.maxChi2Of(candidate))) return;
      state.take(candidate);
    }
  }

  /** Makes these clusters, one for each layer of the set, the candidate. Returns its χ². */
  private assemble(layerSet: number, chosen: Int32Array): number {
    const { candidate } = this;
    const { findTables } = this.model;
    const [first, last] = [firstLayer(layerSet), lastLayer(layerSet)];
    candidate.seed(first, chosen[first], last, chosen[last]);
    let chi2 = 0;
    for (let rest = layerSet & ~candidate.layerSet; rest !== 0; rest &= rest - 1) {
      const layer = firstLayer(rest);
      chi2 += candidate.addedChi2(findTables, candidate.predict(findTables, layer), chosen[layer]);
      candidate.add(layer, chosen[layer]);
    }
    return chi2;
  }
}
