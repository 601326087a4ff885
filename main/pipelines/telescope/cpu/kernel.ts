import { PLANE_BITS } from '../../../formats/hit-packet.js';
import type { HistogramFiller } from '../../../dataplane/histogram-filler.js';
import { HISTOGRAM, LAYER_HISTOGRAM, layerHistograms } from '../histogram-order.js';
import { countLayers, firstLayer } from '../layers.js';
import { FRAME, FRAME_KIND, HEADER, HIT, IN_GAPS, SHOWER, STEP, TRACK, trackCountOf } from '../layout.js';
import type { TelescopeModel } from '../model.js';
import { trackChecksum, withTrack } from '../checksum.js';
import { crossingsAt, trackAt } from '../results.js';
import type { Candidate } from './candidate.js';
import { Clusterer } from './clusterer.js';
import { Clusters } from './clusters.js';
import { Correlator } from './correlations.js';
import { DutProbe } from './dut-probe.js';
import { FakeHitCounter } from './fake-hits.js';
import { givesResiduals, Probe } from './probe.js';
import { TrackFinder } from './track-finder.js';

/** The telescope's reconstruction in float64. Mirrors `shaders/telescope/track.wgsl`. */
export class TelescopeKernel {
  private readonly clusters: Clusters;
  private readonly clusterer: Clusterer;
  private readonly correlator: Correlator;
  private readonly finder: TrackFinder;
  private readonly probe: Probe;
  private readonly dutProbe: DutProbe;
  private readonly fakeHits: FakeHitCounter[];
  private histograms!: HistogramFiller;
  private results!: Uint32Array;
  private realResults!: Float32Array;
  private frame = 0;
  /** The tracking layer that the search under way leaves out and probes; -1 for the tracks proper. */
  private probedLayer = -1;
  /** By frame, before any search. */
  private isShower = new Uint8Array(0);

  constructor(private readonly model: TelescopeModel) {
    this.clusters = new Clusters(model.layers.length);
    this.clusterer = new Clusterer(model, this.clusters);
    this.correlator = new Correlator(model, this.clusters);
    this.probe = new Probe(model, this.clusters);
    this.dutProbe = new DutProbe(model, this.clusters, this.probe);
    this.fakeHits = model.duts.map((dut) => new FakeHitCounter(model, this.clusters, dut));
    this.finder = new TrackFinder(model, this.clusters, (track) => {
      if (this.probedLayer < 0) this.report(track);
      else this.probe.measure(track, this.frame, this.probedLayer, true, this.histograms);
    });
  }

  run(input: Uint32Array, results: Uint32Array, histograms: HistogramFiller): void {
    const { clusters, finder } = this;
    this.histograms = histograms;
    this.results = results;
    this.realResults = new Float32Array(results.buffer, results.byteOffset, results.length);
    this.clusterer.run(input, histograms);
    if (this.isShower.length < clusters.endFrame) this.isShower = new Uint8Array(2 * clusters.endFrame);
    const { isShower } = this;
    for (let frame = clusters.firstFrame; frame < clusters.endFrame; frame++) {
      this.frame = frame;
      isShower[frame] = Number(finder.isShower(frame));
      const step = isShower[frame] === 1 ? STEP.shower : this.search();
      if (step === STEP.shower) results[frame] |= SHOWER;
      else histograms.fill(HISTOGRAM.tracksPerFrame, trackCountOf(results[frame]));
      if (clusters.kind(frame) !== FRAME_KIND.showerContinued) {
        histograms.addToBin(HISTOGRAM.cutFlow, step, 1);
      }
      if (clusters.gapLayers(frame) !== 0) this.countInGap();
    }
    this.probe.flush(histograms);
    this.correlator.run(isShower, histograms);
  }

  /** Probes each tracking layer without it, and the DUTs with the tracks proper. Returns the `STEP` that those reached. */
  private search(): number {
    const { finder, frame } = this;
    const { searches, mainSearch } = this.model;
    for (let rest = mainSearch.layerSet; rest !== 0; rest &= rest - 1) {
      this.probedLayer = firstLayer(rest);
      finder.find(frame, searches[this.probedLayer]);
    }
    this.probedLayer = -1;
    const step = finder.find(frame, mainSearch);
    this.dutProbe.endFrame(trackCountOf(this.results[frame]), this.histograms);
    for (const counter of this.fakeHits) counter.count(frame, this.histograms);
    return step;
  }

  private countInGap(): void {
    const { histograms, clusters, frame } = this;
    const { input } = clusters;
    const tracking = this.model.mainSearch.layerSet;
    let hits = 0;
    let trackingHits = 0;
    for (let hit = 0; hit < clusters.frameField(frame, FRAME.hitCount); hit++) {
      const at = HEADER.size + HIT.size * (clusters.frameField(frame, FRAME.firstHit) + hit);
      if (!clusters.owns(frame, input[at + HIT.time] & this.model.cuts.timeBits)) continue;
      hits++;
      trackingHits += (tracking >> (input[at + HIT.tag] & PLANE_BITS)) & 1;
    }
    const frames = Number(clusters.kind(frame) !== FRAME_KIND.showerContinued);
    histograms.addToBin(HISTOGRAM.inGaps, IN_GAPS.frames, frames);
    histograms.addToBin(HISTOGRAM.inGaps, IN_GAPS.hits, hits);
    if ((clusters.gapLayers(frame) & tracking) === 0) return;
    histograms.addToBin(HISTOGRAM.inGaps, IN_GAPS.trackingFrames, frames);
    histograms.addToBin(HISTOGRAM.inGaps, IN_GAPS.trackingHits, trackingHits);
    histograms.addToBin(HISTOGRAM.inGaps, IN_GAPS.tracks, trackCountOf(this.results[frame]));
  }

  private report(track: Candidate): void {
    const { histograms, clusters, model, results, realResults } = this;
    const { fitTables } = model;
    let chi2 = 0;
    for (let rest = track.layerSet; rest !== 0; rest &= rest - 1) {
      const layer = firstLayer(rest);
      const { sigmaMm } = model.layers[layer];
      track.predict(fitTables, layer);
      const xMm = clusters.xMm[track.cluster[layer]] - track.xMm;
      const yMm = clusters.yMm[track.cluster[layer]] - track.yMm;
      // The product of offset and residual includes the kinks' share of χ².
      chi2 +=
        (track.offsetMm(2 * layer) * xMm) / sigmaMm[0] ** 2 + (track.offsetMm(2 * layer + 1) * yMm) / sigmaMm[1] ** 2;
      if (!givesResiduals(model.layers[layer], track)) continue;
      histograms.fill(layerHistograms(layer) + LAYER_HISTOGRAM.biasedResidualX, 1000 * xMm);
      histograms.fill(layerHistograms(layer) + LAYER_HISTOGRAM.biasedResidualY, 1000 * yMm);
    }
    chi2 = Math.max(0, chi2);
    histograms.addToBin(HISTOGRAM.tracks, 0, 1);
    histograms.fill(HISTOGRAM.chi2, chi2 / (2 * (countLayers(track.layerSet) - 2)));
    const slopeX = track.state(fitTables, 2);
    const slopeY = track.state(fitTables, 3);
    histograms.fill(HISTOGRAM.slopeX, 1000 * slopeX);
    histograms.fill(HISTOGRAM.slopeY, 1000 * slopeY);

    const index = trackCountOf(results[this.frame]);
    const checksum = trackChecksum(track.state(fitTables, 0), track.state(fitTables, 1), slopeX, slopeY);
    results[this.frame] = withTrack(results[this.frame], checksum);
    const at = model.setup.keepTracks ? trackAt(model, clusters.input, this.frame, index) : -1;
    this.dutProbe.measure(track, this.frame, histograms, realResults, at < 0 ? -1 : at + crossingsAt(model));
    if (at < 0) return;
    results[at + TRACK.time] = track.earliestTicks;
    results[at + TRACK.layers] = track.layerSet;
    realResults[at + TRACK.chi2] = chi2;
    for (let component = 0; component < 4; component++) {
      realResults[at + TRACK.x + component] = track.state(fitTables, component);
    }
    for (let rest = track.layerSet; rest !== 0; rest &= rest - 1) {
      const layer = firstLayer(rest);
      realResults[at + TRACK.size + 2 * layer] = clusters.xMm[track.cluster[layer]];
      realResults[at + TRACK.size + 2 * layer + 1] = clusters.yMm[track.cluster[layer]];
    }
  }
}
