import type { HistogramFiller } from '../../../dataplane/histogram-filler.js';
import * as tables from '../fit-tables.js';
import * as declared from '../histograms.js';
import * as layerSets from '../layers.js';
import * as layout from '../layout.js';
import type { TelescopeModel } from '../model.js';
import * as pixelMaps from '../pixel-maps.js';
import type { Candidate } from './candidate.js';
import { type Clusters, firstFrom } from './clusters.js';

// The compiler folds a module's own constants into code, but looks imported ones up on every use.
const { PREDICTION } = tables;
const { LAYER_HISTOGRAM, layerHistograms } = declared;
const { countLayers, firstLayer } = layerSets;
const { COUNTER, FRAME, FRAME_KIND, TICKS_PER_NS } = layout;
const { hasPixel } = pixelMaps;

/** Measures a layer with tracks that were found and fitted without it. Mirrors `shaders/telescope/probe.wgsl`. */
export class Probe {
  constructor(
    private readonly model: TelescopeModel,
    private readonly clusters: Clusters,
  ) {}

  /**
   * The cluster nearest to the track's last prediction, inside the match window and in time; -1 if there is none.
   * `shiftTicks` is added to cluster times; with a shift, only clusters that the frame owns count.
   */
  match(track: Candidate, frame: number, layer: number, shiftTicks?: number): number {
    const { clusters } = this;
    const { matchMm } = this.model.layers[layer];
    const end = clusters.end(frame, layer);
    let nearest = -1;
    let nearestDistance = Infinity;
    const first = firstFrom(clusters.xMm, clusters.start(frame, layer), end, track.xMm - matchMm[0]);
    for (let cluster = first; cluster < end; cluster++) {
      const x = (clusters.xMm[cluster] - track.xMm) / matchMm[0];
      const y = (clusters.yMm[cluster] - track.yMm) / matchMm[1];
      if (x >= 1) break;
      if (Math.abs(y) >= 1 || x * x + y * y >= nearestDistance) continue;
      if (track.spreadWith(clusters.ticks[cluster] + (shiftTicks ?? 0)) > this.model.cuts.windowTicks) continue;
      if (shiftTicks !== undefined && !clusters.owns(frame, clusters.ticks[cluster])) continue;
      nearest = cluster;
      nearestDistance = x * x + y * y;
    }
    return nearest;
  }

  measure(track: Candidate, frame: number, layer: number, histograms: HistogramFiller): void {
    const { plane, edgeMm, unprobed } = this.model.layers[layer];
    const base = layerHistograms(layer);
    const at = track.predict(this.model.fitTables, layer);
    const column = track.xMm / plane.pitchMm[0] + (plane.columns - 1) / 2;
    const row = track.yMm / plane.pitchMm[1] + (plane.rows - 1) / 2;
    const cluster = this.match(track, frame, layer);
    if (cluster >= 0) {
      const { values } = this.model.fitTables;
      const xMm = this.clusters.xMm[cluster] - track.xMm;
      const yMm = this.clusters.yMm[cluster] - track.yMm;
      histograms.fill(base + LAYER_HISTOGRAM.residualX, 1000 * xMm);
      histograms.fill(base + LAYER_HISTOGRAM.residualY, 1000 * yMm);
      histograms.fill(base + LAYER_HISTOGRAM.pullX, xMm / values[at + PREDICTION.sigmaX]);
      histograms.fill(base + LAYER_HISTOGRAM.pullY, yMm / values[at + PREDICTION.sigmaY]);
      histograms.fillMap(base + LAYER_HISTOGRAM.residualXVsY, row, 1000 * xMm);
      histograms.fillMap(base + LAYER_HISTOGRAM.residualYVsX, column, 1000 * yMm);
      histograms.fill(base + LAYER_HISTOGRAM.timeResidual, this.timeResidualNs(track, cluster));
    }

    if (Math.abs(track.xMm) >= (plane.columns * plane.pitchMm[0]) / 2 - edgeMm[0]) return;
    if (Math.abs(track.yMm) >= (plane.rows * plane.pitchMm[1]) / 2 - edgeMm[1]) return;
    const pixelColumn = Math.floor(column + 0.5);
    const pixelRow = Math.floor(row + 0.5);
    if (hasPixel(unprobed, pixelRow * plane.columns + pixelColumn)) return;
    if (this.clusters.gapLayers(frame) & (1 << layer)) {
      return histograms.addToBin(base + LAYER_HISTOGRAM.counters, COUNTER.probesInGaps, 1);
    }
    const inPixelXUm = 1000 * (column - pixelColumn) * plane.pitchMm[0];
    const inPixelYUm = 1000 * (row - pixelRow) * plane.pitchMm[1];
    histograms.addToBin(base + LAYER_HISTOGRAM.counters, COUNTER.probes, 1);
    histograms.fillMap(base + LAYER_HISTOGRAM.probeMap, column, row);
    histograms.fillMap(base + LAYER_HISTOGRAM.inPixelProbes, inPixelXUm, inPixelYUm);
    if (this.matchesOffTime(track, frame, layer)) {
      histograms.addToBin(base + LAYER_HISTOGRAM.counters, COUNTER.accidental, 1);
    }
    if (cluster < 0) return;
    histograms.addToBin(base + LAYER_HISTOGRAM.counters, COUNTER.matched, 1);
    histograms.fillMap(base + LAYER_HISTOGRAM.efficiencyMap, column, row);
    histograms.fillMap(base + LAYER_HISTOGRAM.inPixelEfficiency, inPixelXUm, inPixelYUm);
  }

  private timeResidualNs(track: Candidate, cluster: number): number {
    const { ticks } = this.clusters;
    let sumTicks = 0;
    for (let rest = track.layerSet; rest !== 0; rest &= rest - 1) {
      sumTicks += ticks[cluster] - ticks[track.cluster[firstLayer(rest)]];
    }
    // The added tenth of a tick keeps whole-numbered times off the bin edges.
    return (sumTicks + 0.1) / countLayers(track.layerSet) / TICKS_PER_NS;
  }

  /** The same match among clusters from well before the track, which can only be chance. */
  private matchesOffTime(track: Candidate, frame: number, layer: number): boolean {
    const { clusters } = this;
    const { offTimeTicks, windowTicks } = this.model.cuts;
    for (let earlier = frame, shiftTicks = offTimeTicks; earlier >= 0; earlier--) {
      if (clusters.kind(earlier) !== FRAME_KIND.normal) continue;
      if (shiftTicks + clusters.frameField(earlier, FRAME.ownEnd) <= track.latestTicks - windowTicks) break;
      const isTooRecent = shiftTicks + clusters.frameField(earlier, FRAME.ownStart) > track.earliestTicks + windowTicks;
      if (!isTooRecent && this.match(track, earlier, layer, shiftTicks) >= 0) return true;
      shiftTicks -= clusters.frameField(earlier, FRAME.gap);
    }
    return false;
  }
}
