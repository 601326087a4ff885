import * as layerSets from '../layers.js';
import * as layout from '../layout.js';
import type { TelescopeModel } from '../model.js';
import { Candidate, Placement } from './candidate.js';
import type { Clusters } from './clusters.js';

// The compiler folds a module's own constants into code, but looks imported ones up on every use.
const { countLayers, firstLayer } = layerSets;
const { STEP } = layout;

/** One search of one frame: which clusters have been taken, how much work it has cost, and how far it has come. */
export class SearchState {
  frame = 0;
  /** The frame's first cluster, from which `isTaken` counts. */
  firstCluster = 0;
  clusterCount = 0;
  isTaken = new Uint8Array(0);
  work = 0;
  furthestStep = 0;
  readonly placements: Placement[];

  /** `onTrack` is called for each track that its frame owns. */
  constructor(
    readonly model: TelescopeModel,
    readonly clusters: Clusters,
    private readonly onTrack: (track: Candidate) => void,
  ) {
    this.placements = model.layers.map((layer) => new Placement(layer));
  }

  get isOutOfWork(): boolean {
    return this.work > this.model.cuts.maxWork;
  }

  begin(frame: number): void {
    const { clusters } = this;
    this.frame = frame;
    this.firstCluster = clusters.start(frame, 0);
    const count = (this.clusterCount = clusters.start(frame, clusters.layerCount) - this.firstCluster);
    if (this.isTaken.length < count) this.isTaken = new Uint8Array(2 * count);
    const { isTaken } = this;
    for (let own = 0; own < count; own++) isTaken[own] = 0;
    this.work = 0;
    this.furthestStep = STEP.noSeed;
  }

  newCandidate(): Candidate {
    return new Candidate(this.placements, this.clusters);
  }

  /** The most that this track's χ² may be. */
  maxChi2Of(track: Candidate): number {
    this.reach(STEP.badChi2);
    return this.model.cuts.maxChi2PerNdf * 2 * (countLayers(track.layerSet) - 2);
  }

  take(track: Candidate): void {
    const { isTaken, firstCluster } = this;
    for (let rest = track.layerSet; rest !== 0; rest &= rest - 1) {
      isTaken[track.cluster[firstLayer(rest)] - firstCluster] = 1;
    }
    this.reach(STEP.tracked);
    if (this.clusters.owns(this.frame, track.earliestTicks)) this.onTrack(track);
  }

  /** Those of the set that have a cluster left. */
  layersWithFreeClusters(layerSet: number): number {
    const { clusters, frame, isTaken, firstCluster } = this;
    let layers = 0;
    for (let rest = layerSet; rest !== 0; rest &= rest - 1) {
      const layer = firstLayer(rest);
      const end = clusters.end(frame, layer);
      let cluster = clusters.start(frame, layer);
      while (cluster < end && isTaken[cluster - firstCluster] === 1) cluster++;
      if (cluster < end) layers |= 1 << layer;
    }
    return layers;
  }

  reach(step: number): void {
    this.furthestStep = Math.max(this.furthestStep, step);
  }
}
