import { type FitTables, PREDICTION } from '../fit-tables.js';
import type { ModelLayer } from '../model.js';
import type { Clusters } from './clusters.js';

/**
 * A track being built or measured: a straight reference line through its two outer clusters, and the other clusters'
 * offsets from that line, which the fit tables turn into corrections. Mirrors `shaders/telescope/candidate.wgsl`.
 */
export class Candidate {
  layerSet = 0;
  /** Per layer in the set. */
  readonly cluster: Int32Array;
  /** Cluster minus line, local x and y per layer; zero outside the set. */
  readonly offsetMm: Float64Array;
  earliestTicks = 0;
  latestTicks = 0;
  slopeX = 0;
  slopeY = 0;
  /** A point on the line. */
  readonly originMm = new Float64Array(3);
  /** Set by `predict`: the line's and the fitted track's crossing, in local coordinates. */
  lineXMm = 0;
  lineYMm = 0;
  xMm = 0;
  yMm = 0;
  private readonly endMm = new Float64Array(3);

  constructor(
    private readonly layers: ModelLayer[],
    private readonly clusters: Clusters,
  ) {
    this.cluster = new Int32Array(layers.length);
    this.offsetMm = new Float64Array(2 * layers.length);
  }

  seed(firstLayer: number, first: number, lastLayer: number, last: number): void {
    const { originMm, endMm, offsetMm } = this;
    const { ticks } = this.clusters;
    toGlobal(this.layers[firstLayer], this.clusters, first, originMm);
    toGlobal(this.layers[lastLayer], this.clusters, last, endMm);
    this.slopeX = (endMm[0] - originMm[0]) / (endMm[2] - originMm[2]);
    this.slopeY = (endMm[1] - originMm[1]) / (endMm[2] - originMm[2]);
    this.layerSet = (1 << firstLayer) | (1 << lastLayer);
    this.cluster[firstLayer] = first;
    this.cluster[lastLayer] = last;
    this.earliestTicks = Math.min(ticks[first], ticks[last]);
    this.latestTicks = Math.max(ticks[first], ticks[last]);
    for (let row = 0; row < offsetMm.length; row++) offsetMm[row] = 0;
  }

  /** Call `predict` for this layer first. */
  add(layer: number, cluster: number): void {
    const { xMm, yMm, ticks } = this.clusters;
    this.layerSet |= 1 << layer;
    this.cluster[layer] = cluster;
    this.offsetMm[2 * layer] = xMm[cluster] - this.lineXMm;
    this.offsetMm[2 * layer + 1] = yMm[cluster] - this.lineYMm;
    this.earliestTicks = Math.min(this.earliestTicks, ticks[cluster]);
    this.latestTicks = Math.max(this.latestTicks, ticks[cluster]);
  }

  /** The spread of hit times if one more were added. */
  spreadWith(ticks: number): number {
    return Math.max(this.latestTicks, ticks) - Math.min(this.earliestTicks, ticks);
  }

  /** Fits the clusters so far and crosses a layer. Returns where that prediction lies in the tables. */
  predict(tables: FitTables, layer: number): number {
    const { rotation: r, positionMm } = this.layers[layer];
    const { originMm, slopeX, slopeY } = this;
    const x = originMm[0] - positionMm[0];
    const y = originMm[1] - positionMm[1];
    const z = originMm[2] - positionMm[2];
    const step = -(r[2] * x + r[5] * y + r[8] * z) / (r[2] * slopeX + r[5] * slopeY + r[8]);
    this.lineXMm = r[0] * (x + step * slopeX) + r[3] * (y + step * slopeY) + r[6] * (z + step);
    this.lineYMm = r[1] * (x + step * slopeX) + r[4] * (y + step * slopeY) + r[7] * (z + step);
    const at = tables.predictionAt(this.layerSet, layer);
    this.xMm = this.lineXMm + this.correction(tables, at + PREDICTION.size);
    this.yMm = this.lineYMm + this.correction(tables, at + PREDICTION.size + this.offsetMm.length);
    return at;
  }

  /** Component 0 to 3 of the fitted x, y, slope x and slope y on entering the first layer. */
  state(tables: FitTables, component: number): number {
    const slope = component % 2 === 0 ? this.slopeX : this.slopeY;
    const line =
      component >= 2 ? slope : this.originMm[component] + slope * (this.layers[0].positionMm[2] - this.originMm[2]);
    const rowAt = tables.predictionAt(this.layerSet, this.layers.length) + component * this.offsetMm.length;
    return line + this.correction(tables, rowAt);
  }

  /** What a cluster would add to χ², after `predict` has returned `at`. */
  addedChi2({ values }: FitTables, at: number, cluster: number): number {
    const x = this.clusters.xMm[cluster] - this.xMm;
    const y = this.clusters.yMm[cluster] - this.yMm;
    const cross = 2 * values[at + PREDICTION.inverseXy] * x * y;
    return values[at + PREDICTION.inverseXx] * x * x + cross + values[at + PREDICTION.inverseYy] * y * y;
  }

  private correction({ values }: FitTables, rowAt: number): number {
    const { offsetMm } = this;
    let sum = 0;
    for (let column = 0; column < offsetMm.length; column++) sum += values[rowAt + column] * offsetMm[column];
    return sum;
  }
}

export function toGlobal(layer: ModelLayer, clusters: Clusters, cluster: number, pointMm: Float64Array): void {
  const { rotation: r, positionMm } = layer;
  const x = clusters.xMm[cluster];
  const y = clusters.yMm[cluster];
  pointMm[0] = positionMm[0] + r[0] * x + r[1] * y;
  pointMm[1] = positionMm[1] + r[3] * x + r[4] * y;
  pointMm[2] = positionMm[2] + r[6] * x + r[7] * y;
}
