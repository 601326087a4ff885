import { inverse } from 'ml-matrix';
import type { Candidate } from '../cpu/candidate.js';
import type { Clusters } from '../cpu/clusters.js';
import { firstLayer, lastLayer, layerList } from '../layers.js';
import type { TelescopeModel } from '../model.js';
import { type Crossing, Matches } from './matches.js';
import { projectionOf } from './tilt.js';

/** The tracking layers' unbiased residuals, worked out from complete tracks without finding or fitting them anew. */
export class TrackerMatches {
  readonly byLayer = new Map<number, Matches>();
  private readonly layerSet: number;
  private readonly layers: number[];
  private readonly rows: number[];
  private readonly weight: Float64Array;
  /** For each layer, row by row: the inverse of its own block of the weight, which is its residuals' covariance. */
  private readonly covariances: number[][];
  /** For each layer, row by row: how its residual tips the line through the outer clusters. */
  private readonly tipping: number[][];
  private readonly line: Crossing = { xMm: NaN, yMm: NaN, slopeX: NaN, slopeY: NaN };
  private tracks = 0;
  private chi2 = 0;

  constructor(
    model: TelescopeModel,
    private readonly maxTracks: number,
  ) {
    this.layerSet = model.mainSearch.layerSet;
    this.layers = layerList(this.layerSet);
    const rows = (this.rows = this.layers.flatMap((layer) => [2 * layer, 2 * layer + 1]));
    const weight = model.trackModel.fit(this.layerSet).weight.selection(rows, rows);
    this.weight = Float64Array.from(weight.to1DArray());
    this.covariances = this.layers.map((_, at) =>
      inverse(weight.subMatrix(2 * at, 2 * at + 1, 2 * at, 2 * at + 1)).to1DArray(),
    );
    const [first, last] = [firstLayer, lastLayer].map((end) => model.layers[end(this.layerSet)]);
    this.tipping = this.layers.map((layer) => {
      const own = model.layers[layer];
      const perMm = (Number(own === last) - Number(own === first)) / (last.positionMm[2] - first.positionMm[2]);
      return projectionOf(own.plane).map((part) => part * perMm);
    });
    for (const layer of this.layers) this.byLayer.set(layer, new Matches());
  }

  /** 1 if no track was complete. */
  get chi2PerNdf(): number {
    return this.tracks > 0 ? this.chi2 / this.tracks / (this.rows.length - 4) : 1;
  }

  add(track: Candidate, clusters: Clusters): void {
    if (this.tracks >= this.maxTracks || track.layerSet !== this.layerSet) return;
    this.tracks++;
    const { layers, rows, weight, line } = this;
    for (let at = 0; at < layers.length; at++) {
      let pullX = 0;
      let pullY = 0;
      // The outer layers' clusters lie on the line.
      for (let other = 2; other < rows.length - 2; other++) {
        const offsetMm = track.offsetMm(rows[other]);
        pullX += weight[2 * at * rows.length + other] * offsetMm;
        pullY += weight[(2 * at + 1) * rows.length + other] * offsetMm;
      }
      this.chi2 += pullX * track.offsetMm(rows[2 * at]) + pullY * track.offsetMm(rows[2 * at + 1]);
      const covariance = this.covariances[at];
      const xMm = covariance[0] * pullX + covariance[1] * pullY;
      const yMm = covariance[2] * pullX + covariance[3] * pullY;
      const cluster = track.cluster[layers[at]];
      const tipping = this.tipping[at];
      line.slopeX = track.slopeX - tipping[0] * xMm - tipping[1] * yMm;
      line.slopeY = track.slopeY - tipping[2] * xMm - tipping[3] * yMm;
      line.xMm = clusters.xMm[cluster] - xMm;
      line.yMm = clusters.yMm[cluster] - yMm;
      this.byLayer.get(layers[at])!.add(line, clusters.xMm[cluster], clusters.yMm[cluster]);
    }
  }
}
