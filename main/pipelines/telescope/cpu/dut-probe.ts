import type { HistogramFiller } from '../../../dataplane/histogram-filler.js';
import * as dutLayout from '../dut/layout.js';
import * as layout from '../layout.js';
import type { TelescopeModel } from '../model.js';
import * as pixelMaps from '../pixel-maps.js';
import { AreaBins } from './area-bins.js';
import type { Candidate } from './candidate.js';
import type { Clusters } from './clusters.js';
import type { Probe } from './probe.js';
import { TrackClock } from './track-clock.js';

// The compiler folds a module's own constants into code, but looks imported ones up on every use.
const { AREA_HISTOGRAM, CROSSING, CROSSING_FLAG, CROSSING_WORDS, DUT_COUNTER, DUT_HISTOGRAM, SHAPE } = dutLayout;
const { EDGE_PITCHES, MAX_TRACKS } = dutLayout;
const { MAX_FINE_TIME_NS } = layout;
const { hasPixel } = pixelMaps;

/** Measures the devices under test with the tracks proper. Mirrors `shaders/telescope/dut.wgsl`. */
export class DutProbe {
  private readonly clock: TrackClock;
  private readonly areaBins: AreaBins;
  /** By DUT, in the frame so far. */
  private readonly probes: Int32Array;
  private readonly matches: Int32Array;
  private histograms!: HistogramFiller;
  /** Of the track being measured: the DUTs' layers that it matches, and its cluster on the required one. */
  private matchedLayers = 0;
  private requiredCluster = -1;
  /** Of its crossing with one DUT. */
  private flags = 0;

  constructor(
    private readonly model: TelescopeModel,
    private readonly clusters: Clusters,
    private readonly probe: Probe,
  ) {
    this.clock = new TrackClock(model, clusters);
    this.areaBins = new AreaBins(clusters, this.probe, this.clock);
    this.probes = new Int32Array(model.duts.length);
    this.matches = new Int32Array(model.duts.length);
  }

  /** Writes the track's `CROSSING` records from `at` on, unless that is -1. */
  measure(track: Candidate, frame: number, histograms: HistogramFiller, results: Float32Array, at: number): void {
    const { duts, requiredLayer } = this.model;
    this.histograms = histograms;
    this.matchAll(track, frame);
    for (let dut = 0; dut < duts.length; dut++) {
      const { layer, histogramsAt } = duts[dut];
      const needsRequired = requiredLayer >= 0 && requiredLayer !== layer;
      const isConfirmed = !needsRequired || this.requiredCluster >= 0;
      this.probe.measure(track, frame, layer, isConfirmed, histograms);
      const { cluster, isInside, isSound } = this.probe;
      this.clock.measure(track, cluster, needsRequired ? this.requiredCluster : -1);
      this.flags = 0;
      if (isInside && !isConfirmed)
        histograms.addToBin(histogramsAt + DUT_HISTOGRAM.counters, DUT_COUNTER.unconfirmed, 1);
      if (isSound) this.fillEdges(track, dut);
      if (isSound && isInside) this.fillCounted(track, dut);
      if (at >= 0) this.keep(track, results, at + CROSSING_WORDS * dut);
    }
  }

  endFrame(tracks: number, histograms: HistogramFiller): void {
    const { probes, matches } = this;
    for (let dut = 0; dut < probes.length; dut++) {
      if (probes[dut] === 0) continue;
      const { histogramsAt } = this.model.duts[dut];
      const bin = Math.min(tracks, MAX_TRACKS) - 1;
      histograms.addToBin(histogramsAt + DUT_HISTOGRAM.probesByTracks, bin, probes[dut]);
      histograms.addToBin(histogramsAt + DUT_HISTOGRAM.efficiencyByTracks, bin, matches[dut]);
      probes[dut] = matches[dut] = 0;
    }
  }

  private matchAll(track: Candidate, frame: number): void {
    const { duts, requiredLayer, fitTables } = this.model;
    this.matchedLayers = 0;
    this.requiredCluster =
      requiredLayer >= 0 && track.layerSet & (1 << requiredLayer) ? track.cluster[requiredLayer] : -1;
    if (duts.length < 2) return;
    for (const { layer } of duts) {
      track.predict(fitTables, layer);
      const cluster = this.probe.match(track, frame, layer);
      if (cluster >= 0) this.matchedLayers |= 1 << layer;
      if (layer === requiredLayer) this.requiredCluster = cluster;
    }
  }

  private fillEdges(track: Candidate, dut: number): void {
    const { layer, histogramsAt } = this.model.duts[dut];
    const { plane, edgeMm } = this.model.layers[layer];
    const insideXMm = (plane.columns * plane.pitchMm[0]) / 2 - Math.abs(track.xMm);
    const insideYMm = (plane.rows * plane.pitchMm[1]) / 2 - Math.abs(track.yMm);
    if (insideXMm < EDGE_PITCHES.inside * plane.pitchMm[0] && insideYMm > edgeMm[1])
      this.fillEfficiency(histogramsAt + DUT_HISTOGRAM.edgeEfficiencyX, 1000 * insideXMm);
    if (insideYMm < EDGE_PITCHES.inside * plane.pitchMm[1] && insideXMm > edgeMm[0])
      this.fillEfficiency(histogramsAt + DUT_HISTOGRAM.edgeEfficiencyY, 1000 * insideYMm);
  }

  /** The denominator follows its efficiency. */
  private fillEfficiency(histogram: number, x: number): void {
    this.histograms.fill(histogram + 1, x);
    if (this.probe.cluster >= 0) this.histograms.fill(histogram, x);
  }

  private fillCounted(track: Candidate, dut: number): void {
    const { histograms, probe, clock, areaBins } = this;
    const { duts, layers } = this.model;
    const { layer, histogramsAt, regions } = duts[dut];
    const isMatched = probe.cluster >= 0;
    this.flags = 1 << CROSSING_FLAG.inAcceptance;
    this.probes[dut]++;
    this.matches[dut] += Number(isMatched);
    const bin = histograms.mapBinOf(histogramsAt + DUT_HISTOGRAM.pixelProbes, probe.pixelColumn, probe.pixelRow);
    histograms.addToBin(histogramsAt + DUT_HISTOGRAM.pixelProbes, bin, 1);
    if (isMatched) histograms.addToBin(histogramsAt + DUT_HISTOGRAM.pixelEfficiency, bin, 1);
    for (let other = 0; other < duts.length; other++) {
      if (other !== dut && this.matchedLayers & (1 << duts[other].layer))
        this.fillEfficiency(histogramsAt + DUT_HISTOGRAM.efficiencyByDut, other);
    }
    if (clock.isInRange) {
      histograms.fillMap(histogramsAt + DUT_HISTOGRAM.timeVsRow, probe.pixelRow, clock.residualNs);
      histograms.fill(histogramsAt + DUT_HISTOGRAM.trackTimeError, clock.errorSampleNs);
    } else if (!Number.isNaN(clock.residualNs)) {
      const withinNs = Math.max(-MAX_FINE_TIME_NS, Math.min(MAX_FINE_TIME_NS - 1, clock.residualNs));
      histograms.fill(histogramsAt + DUT_HISTOGRAM.distantTimes, withinNs);
    }

    const pixel = probe.pixelRow * layers[layer].plane.columns + probe.pixelColumn;
    const areasAt = histogramsAt + DUT_HISTOGRAM.size;
    areaBins.find(track, areasAt, histograms);
    areaBins.fill(areasAt, histograms);
    for (let region = 0; region < regions.length; region++) {
      if (!hasPixel(regions[region], pixel)) continue;
      this.flags |= 1 << (CROSSING_FLAG.firstRegion + region);
      areaBins.fill(areasAt + AREA_HISTOGRAM.size * (1 + region), histograms);
    }
  }

  private keep(track: Candidate, results: Float32Array, at: number): void {
    const { clusters, clock } = this;
    const { cluster } = this.probe;
    const isTimed = !Number.isNaN(clock.residualNs);
    results[at + CROSSING.flags] =
      this.flags | (Number(cluster >= 0) << CROSSING_FLAG.matched) | (Number(isTimed) << CROSSING_FLAG.timed);
    results[at + CROSSING.x] = track.xMm;
    results[at + CROSSING.y] = track.yMm;
    if (cluster < 0) return;
    results[at + CROSSING.firstHit] = clusters.firstHit[cluster];
    results[at + CROSSING.clusterX] = clusters.xMm[cluster];
    results[at + CROSSING.clusterY] = clusters.yMm[cluster];
    results[at + CROSSING.timeResidual] = isTimed ? clock.residualNs : 0;
    const shapeAt = clusters.shapeAt(cluster);
    for (let word = 0; word < SHAPE.size; word++) results[at + CROSSING.size + word] = clusters.shapes[shapeAt + word];
  }
}
