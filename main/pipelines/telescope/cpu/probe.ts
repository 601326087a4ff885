import type { HistogramFiller } from '../../../dataplane/histogram-filler.js';
import { record } from '../../../dataplane/layout.js';
import * as tables from '../fit-tables.js';
import * as declared from '../histogram-order.js';
import * as layerSets from '../layers.js';
import * as layout from '../layout.js';
import type { ModelLayer, TelescopeModel } from '../model.js';
import * as pixelMaps from '../pixel-maps.js';
import type { Candidate } from './candidate.js';
import { type Clusters, firstFrom } from './clusters.js';
import { type Filling, WaitingEntries } from './waiting-entries.js';

// The compiler folds a module's own constants into code, but looks imported ones up on every use.
const { PREDICTION } = tables;
const { LAYER_HISTOGRAM, layerHistograms } = declared;
const { countLayers, firstLayer } = layerSets;
const { COUNTER, FRAME, FRAME_KIND, TICKS_PER_NS } = layout;
const { hasPixel } = pixelMaps;

const RESIDUAL = record('xUm', 'yUm', 'pullX', 'pullY', 'column', 'row', 'timeNs');
const PLACE = record('column', 'row', 'inPixelXUm', 'inPixelYUm');

function waitingEntriesOf(layer: number): Record<'residuals' | 'matches' | 'misses', WaitingEntries> {
  const of = (name: keyof typeof LAYER_HISTOGRAM): number => layerHistograms(layer) + LAYER_HISTOGRAM[name];
  const maps = (matrix: number, inPixel: number): Filling[] => [
    [matrix, PLACE.column, PLACE.row],
    [inPixel, PLACE.inPixelXUm, PLACE.inPixelYUm],
  ];
  const probes = maps(of('probeMap'), of('inPixelProbes'));
  return {
    residuals: new WaitingEntries(RESIDUAL.size, [
      [of('residualX'), RESIDUAL.xUm],
      [of('residualY'), RESIDUAL.yUm],
      [of('pullX'), RESIDUAL.pullX],
      [of('pullY'), RESIDUAL.pullY],
      [of('residualXVsY'), RESIDUAL.row, RESIDUAL.xUm],
      [of('residualYVsX'), RESIDUAL.column, RESIDUAL.yUm],
      [of('timeResidual'), RESIDUAL.timeNs],
    ]),
    matches: new WaitingEntries(PLACE.size, [...probes, ...maps(of('efficiencyMap'), of('inPixelEfficiency'))]),
    misses: new WaitingEntries(PLACE.size, probes),
  };
}

/** For the track's last prediction, which was on this layer. */
export function givesResiduals({ plane, residualArea }: ModelLayer, { xMm, yMm }: Candidate): boolean {
  if (!residualArea) return true;
  const column = Math.floor(xMm / plane.pitchMm[0] + plane.columns / 2);
  const row = Math.floor(yMm / plane.pitchMm[1] + plane.rows / 2);
  const isOnMatrix = column >= 0 && column < plane.columns && row >= 0 && row < plane.rows;
  return isOnMatrix && hasPixel(residualArea, row * plane.columns + column);
}

/** Measures a layer with tracks that were found and fitted without it. Mirrors `shaders/telescope/probe.wgsl`. */
export class Probe {
  /** Set by `measure`, like all below: the match, or -1. */
  cluster = -1;
  /** The pixel nearest to the track. */
  pixelColumn = 0;
  pixelRow = 0;
  /** That pixel is probed, and the track is clear of the edges. */
  isInside = false;
  /** That pixel is probed, the track is confirmed, and the data are whole. With both, it counts for the efficiency. */
  isSound = false;
  /** Only of a track that counts. */
  inPixelXUm = NaN;
  inPixelYUm = NaN;
  /** By layer. An alignment makes many probes only to match, so these are made when they are needed. */
  private readonly waiting: ReturnType<typeof waitingEntriesOf>[] = [];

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

  /** A track that is not confirmed by the required plane fills nothing. */
  measure(track: Candidate, frame: number, layer: number, isConfirmed: boolean, histograms: HistogramFiller): void {
    const own = this.model.layers[layer];
    const { plane, edgeMm, unprobed } = own;
    const base = layerHistograms(layer);
    const { residuals, matches, misses } = (this.waiting[layer] ??= waitingEntriesOf(layer));
    const at = track.predict(this.model.fitTables, layer);
    const column = track.xMm / plane.pitchMm[0] + (plane.columns - 1) / 2;
    const row = track.yMm / plane.pitchMm[1] + (plane.rows - 1) / 2;
    const cluster = (this.cluster = this.match(track, frame, layer));
    if (cluster >= 0 && isConfirmed && givesResiduals(own, track)) {
      const { values } = this.model.fitTables;
      const xMm = this.clusters.xMm[cluster] - track.xMm;
      const yMm = this.clusters.yMm[cluster] - track.yMm;
      const to = residuals.add(histograms);
      residuals.values[to + RESIDUAL.xUm] = 1000 * xMm;
      residuals.values[to + RESIDUAL.yUm] = 1000 * yMm;
      residuals.values[to + RESIDUAL.pullX] = xMm / values[at + PREDICTION.sigmaX];
      residuals.values[to + RESIDUAL.pullY] = yMm / values[at + PREDICTION.sigmaY];
      residuals.values[to + RESIDUAL.column] = column;
      residuals.values[to + RESIDUAL.row] = row;
      residuals.values[to + RESIDUAL.timeNs] = this.timeResidualNs(track, cluster);
    }

    const pixelColumn = (this.pixelColumn = Math.max(0, Math.min(plane.columns - 1, Math.floor(column + 0.5))) | 0);
    const pixelRow = (this.pixelRow = Math.max(0, Math.min(plane.rows - 1, Math.floor(row + 0.5))) | 0);
    const isProbed = !hasPixel(unprobed, pixelRow * plane.columns + pixelColumn);
    const isInGap = (this.clusters.gapLayers(frame) & (1 << layer)) !== 0;
    this.isSound = isProbed && isConfirmed && !isInGap;
    this.isInside =
      isProbed &&
      Math.abs(track.xMm) < (plane.columns * plane.pitchMm[0]) / 2 - edgeMm[0] &&
      Math.abs(track.yMm) < (plane.rows * plane.pitchMm[1]) / 2 - edgeMm[1];
    if (!this.isInside || !isConfirmed) return;
    if (isInGap) return histograms.addToBin(base + LAYER_HISTOGRAM.counters, COUNTER.probesInGaps, 1);
    // A cell of two pixels begins at an even one.
    const odd = this.model.setup.settings.inPixelCell - 1;
    const inPixelXUm = (this.inPixelXUm =
      1000 * (column - pixelColumn + (pixelColumn & odd) - odd / 2) * plane.pitchMm[0]);
    const inPixelYUm = (this.inPixelYUm = 1000 * (row - pixelRow + (pixelRow & odd) - odd / 2) * plane.pitchMm[1]);
    histograms.addToBin(base + LAYER_HISTOGRAM.counters, COUNTER.probes, 1);
    const places = cluster < 0 ? misses : matches;
    const to = places.add(histograms);
    places.values[to + PLACE.column] = column;
    places.values[to + PLACE.row] = row;
    places.values[to + PLACE.inPixelXUm] = inPixelXUm;
    places.values[to + PLACE.inPixelYUm] = inPixelYUm;
    if (this.matchesOffTime(track, frame, layer)) {
      histograms.addToBin(base + LAYER_HISTOGRAM.counters, COUNTER.accidental, 1);
    }
    if (cluster >= 0) histograms.addToBin(base + LAYER_HISTOGRAM.counters, COUNTER.matched, 1);
  }

  /** Call it after a batch's last `measure`. */
  flush(histograms: HistogramFiller): void {
    for (const entries of this.waiting.flatMap((ofLayer) => Object.values(ofLayer))) entries.flush(histograms);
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
