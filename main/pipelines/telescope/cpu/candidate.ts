import * as tables from '../fit-tables.js';
import type { FitTables } from '../fit-tables.js';
import * as layerSets from '../layers.js';
import type { ModelLayer } from '../model.js';
import type { Clusters } from './clusters.js';

// The compiler folds a module's own constants into code, but looks imported ones up on every use.
const { PREDICTION } = tables;
const { firstLayer } = layerSets;

/** Where a layer stands, in fields that the compiler can read without further checks. */
export class Placement {
  // Local to global, by row and column.
  readonly xx: number = NaN;
  readonly xy: number = NaN;
  readonly xz: number = NaN;
  readonly yx: number = NaN;
  readonly yy: number = NaN;
  readonly yz: number = NaN;
  readonly zx: number = NaN;
  readonly zy: number = NaN;
  readonly zz: number = NaN;
  readonly xMm: number = NaN;
  readonly yMm: number = NaN;
  readonly zMm: number = NaN;

  constructor({ rotation, positionMm }: ModelLayer) {
    [this.xx, this.xy, this.xz, this.yx, this.yy, this.yz, this.zx, this.zy, this.zz] = rotation;
    [this.xMm, this.yMm, this.zMm] = positionMm;
  }

  globalX(xMm: number, yMm: number): number {
    return this.xMm + this.xx * xMm + this.xy * yMm;
  }

  globalY(xMm: number, yMm: number): number {
    return this.yMm + this.yx * xMm + this.yy * yMm;
  }

  globalZ(xMm: number, yMm: number): number {
    return this.zMm + this.zx * xMm + this.zy * yMm;
  }
}

/**
 * A track being built or measured: a straight reference line through its two outer clusters, and the other clusters'
 * offsets from that line, which the fit tables turn into corrections. Mirrors `shaders/telescope/candidate.wgsl`.
 */
export class Candidate {
  layerSet = 0;
  /** Per layer in the set. */
  readonly cluster: Int32Array;
  earliestTicks = 0;
  latestTicks = 0;
  slopeX = NaN;
  slopeY = NaN;
  /** Set by `predict`: the fitted track's crossing, in local coordinates. */
  xMm = NaN;
  yMm = NaN;
  /** Likewise, the line's. */
  private lineXMm = NaN;
  private lineYMm = NaN;
  /** The first cluster, in global coordinates. */
  private originXMm = NaN;
  private originYMm = NaN;
  private originZMm = NaN;
  /** Those of the set but the outer two. */
  private innerLayers = 0;
  /** Local x and y per inner layer. */
  private readonly innerOffsetsMm: Float64Array;

  constructor(
    private readonly placements: Placement[],
    private readonly clusters: Clusters,
  ) {
    this.cluster = new Int32Array(placements.length);
    this.innerOffsetsMm = new Float64Array(2 * placements.length);
  }

  seed(firstLayer: number, first: number, lastLayer: number, last: number): void {
    const { xMm, yMm, ticks } = this.clusters;
    const from = this.placements[firstLayer];
    const to = this.placements[lastLayer];
    this.originXMm = from.globalX(xMm[first], yMm[first]);
    this.originYMm = from.globalY(xMm[first], yMm[first]);
    this.originZMm = from.globalZ(xMm[first], yMm[first]);
    const lengthMm = to.globalZ(xMm[last], yMm[last]) - this.originZMm;
    this.slopeX = (to.globalX(xMm[last], yMm[last]) - this.originXMm) / lengthMm;
    this.slopeY = (to.globalY(xMm[last], yMm[last]) - this.originYMm) / lengthMm;
    this.layerSet = (1 << firstLayer) | (1 << lastLayer);
    this.innerLayers = 0;
    this.cluster[firstLayer] = first;
    this.cluster[lastLayer] = last;
    this.earliestTicks = Math.min(ticks[first], ticks[last]);
    this.latestTicks = Math.max(ticks[first], ticks[last]);
  }

  /** Call `predict` for this layer first. */
  add(layer: number, cluster: number): void {
    const { xMm, yMm, ticks } = this.clusters;
    this.layerSet |= 1 << layer;
    this.innerLayers |= 1 << layer;
    this.cluster[layer] = cluster;
    this.innerOffsetsMm[2 * layer] = xMm[cluster] - this.lineXMm;
    this.innerOffsetsMm[2 * layer + 1] = yMm[cluster] - this.lineYMm;
    this.earliestTicks = Math.min(this.earliestTicks, ticks[cluster]);
    this.latestTicks = Math.max(this.latestTicks, ticks[cluster]);
  }

  /** Cluster minus line. Rows are local x and y of each layer in turn; outside the set they are zero. */
  offsetMm(row: number): number {
    return this.innerLayers & (1 << (row >> 1)) ? this.innerOffsetsMm[row] : 0;
  }

  /** The spread of hit times if one more were added. */
  spreadWith(ticks: number): number {
    return Math.max(this.latestTicks, ticks) - Math.min(this.earliestTicks, ticks);
  }

  /** Fits the clusters so far and crosses a layer. Returns where that prediction lies in the tables. */
  predict(tables: FitTables, layer: number): number {
    const to = this.placements[layer];
    const { slopeX, slopeY, innerOffsetsMm } = this;
    const x = this.originXMm - to.xMm;
    const y = this.originYMm - to.yMm;
    const z = this.originZMm - to.zMm;
    const step = -(to.xz * x + to.yz * y + to.zz * z) / (to.xz * slopeX + to.yz * slopeY + to.zz);
    this.lineXMm = to.xx * (x + step * slopeX) + to.yx * (y + step * slopeY) + to.zx * (z + step);
    this.lineYMm = to.xy * (x + step * slopeX) + to.yy * (y + step * slopeY) + to.zy * (z + step);
    const { values } = tables;
    const at = tables.predictionAt(this.layerSet, layer) | 0;
    const gainX = at + PREDICTION.size;
    const gainY = gainX + 2 * this.placements.length;
    let correctionX = 0;
    let correctionY = 0;
    for (let rest = this.innerLayers; rest !== 0; rest &= rest - 1) {
      const row = 2 * firstLayer(rest);
      const offsetX = innerOffsetsMm[row];
      const offsetY = innerOffsetsMm[row + 1];
      correctionX = correctionX + values[gainX + row] * offsetX + values[gainX + row + 1] * offsetY;
      correctionY = correctionY + values[gainY + row] * offsetX + values[gainY + row + 1] * offsetY;
    }
    this.xMm = this.lineXMm + correctionX;
    this.yMm = this.lineYMm + correctionY;
    return at;
  }

  /** Component 0 to 3 of the fitted x, y, slope x and slope y on entering the first layer. */
  state(tables: FitTables, component: number): number {
    const { placements, innerOffsetsMm } = this;
    const isX = component % 2 === 0;
    const slope = isX ? this.slopeX : this.slopeY;
    const originMm = isX ? this.originXMm : this.originYMm;
    const line = component >= 2 ? slope : originMm + slope * (placements[0].zMm - this.originZMm);
    const { values } = tables;
    const gain = tables.predictionAt(this.layerSet, placements.length) + component * 2 * placements.length;
    let correction = 0;
    for (let rest = this.innerLayers; rest !== 0; rest &= rest - 1) {
      const row = 2 * firstLayer(rest);
      correction =
        correction + values[gain + row] * innerOffsetsMm[row] + values[gain + row + 1] * innerOffsetsMm[row + 1];
    }
    return line + correction;
  }

  /** What a cluster would add to χ², after `predict` has returned `at`. */
  addedChi2({ values }: FitTables, at: number, cluster: number): number {
    const x = this.clusters.xMm[cluster] - this.xMm;
    const y = this.clusters.yMm[cluster] - this.yMm;
    const cross = 2 * values[at + PREDICTION.inverseXy] * x * y;
    return values[at + PREDICTION.inverseXx] * x * x + cross + values[at + PREDICTION.inverseYy] * y * y;
  }
}
