import * as hitPacket from '../../../formats/hit-packet.js';
import type { HistogramFiller } from '../../../dataplane/histogram-filler.js';
import * as dutLayout from '../dut/layout.js';
import * as declared from '../histogram-order.js';
import * as layout from '../layout.js';
import type { TelescopeModel } from '../model.js';
import type { Clusters } from './clusters.js';
import { ShapeGatherer } from './shape-gatherer.js';
import { FrameHits } from './frame-hits.js';

// The compiler folds a module's own constants into code, but looks imported ones up on every use.
const { chargeOf } = hitPacket;
const { LAYER_HISTOGRAM, layerHistograms } = declared;
const { COUNTER, FRAME, FRAME_KIND, HEADER, HIT } = layout;
const { SHAPE } = dutLayout;

/** Keeps a cluster whose charges are all zero from having no centre. */
const MIN_WEIGHT = 1e-6;

/** Masks hits and joins neighbours in space and time into clusters. Mirrors `shaders/telescope/cluster.wgsl`. */
export class Clusterer {
  private readonly hits: FrameHits;
  /** Next member of the same cluster, as a rank in `hits`; the last points at itself, and -1 is unclaimed. */
  private next = new Int32Array(0);
  private readonly shape = new ShapeGatherer();

  /** `onDutCluster` is told each DUT cluster's `firstHit`, and where its hits lie in the input. */
  constructor(
    private readonly model: TelescopeModel,
    private readonly clusters: Clusters,
    private readonly onDutCluster?: (firstHit: number, places: number[]) => void,
  ) {
    this.hits = new FrameHits(model, clusters);
  }

  run(input: Uint32Array, histograms?: HistogramFiller): void {
    const { clusters, hits } = this;
    clusters.reset(input);
    for (let frame = 0; frame < clusters.endFrame; frame++) {
      const filler = frame >= clusters.firstFrame ? histograms : undefined;
      hits.collect(frame, filler);
      this.clusterFrame(frame, clusters.kind(frame) === FRAME_KIND.normal ? hits.sort() : 0, filler);
    }
    if (histograms) hits.fillHitMaps(histograms);
  }

  private clusterFrame(frame: number, count: number, histograms?: HistogramFiller): void {
    if (this.next.length < count) this.next = new Int32Array(2 * count);
    const { clusters, hits, next } = this;
    const { bounds, layerCount } = clusters;
    for (let rank = 0; rank < count; rank++) next[rank] = -1;
    let clusterEnd = clusters.frameField(frame, FRAME.firstHit);
    for (let layer = 0, seed = 0; layer < layerCount; layer++) {
      bounds[frame * (layerCount + 1) + layer] = clusterEnd;
      for (const end = Math.min(count, hits.layerEnds[layer]); seed < end; seed++) {
        if (next[seed] >= 0) continue;
        this.grow(layer, seed, end);
        this.store(frame, layer, seed, clusterEnd++, histograms);
      }
    }
    bounds[frame * (layerCount + 1) + layerCount] = clusterEnd;
  }

  /** Breadth first from the seed. Everything before the seed is claimed, and nothing beyond the reach can join. */
  private grow(layer: number, seed: number, end: number): void {
    const { next } = this;
    const { pixels, places } = this.hits;
    const { input } = this.clusters;
    const { reach } = this.model.layers[layer];
    const reachColumns = reach[0] | 0;
    const reachRows = reach[1] | 0;
    const { timeBits, windowTicks } = this.model.cuts;
    let last = (next[seed] = seed);
    for (let member = seed; ; member = next[member]) {
      const pixel = pixels[member];
      const time = input[places[member] + HIT.time] & timeBits;
      let other = member;
      while (other > seed && (pixel >> 16) - (pixels[other - 1] >> 16) <= reachColumns) other--;
      for (; other < end; other++) {
        const otherPixel = pixels[other];
        if ((otherPixel >> 16) - (pixel >> 16) > reachColumns) break;
        if (next[other] >= 0 || Math.abs((otherPixel & 0xffff) - (pixel & 0xffff)) > reachRows) continue;
        if (Math.abs((input[places[other] + HIT.time] & timeBits) - time) > windowTicks) continue;
        next[last] = next[other] = other;
        last = other;
      }
      if (member === last) return;
    }
  }

  private store(frame: number, layer: number, seed: number, slot: number, histograms?: HistogramFiller): void {
    const { clusters, next, shape } = this;
    const { pixels, places } = this.hits;
    const { input, xMm, yMm, ticks, firstHit } = clusters;
    const own = this.model.layers[layer];
    const { plane, calibration } = own;
    const { isDut } = plane;
    const seedColumn = pixels[seed] >> 16;
    const seedRow = pixels[seed] & 0xffff;
    let size = 0;
    let weights = 0;
    let columnSum = 0;
    let rowSum = 0;
    let earliestAt = places[seed];
    if (isDut) shape.begin(seedColumn, seedRow);
    for (let member = seed; ; member = next[member]) {
      const at = places[member];
      const column = pixels[member] >> 16;
      const row = pixels[member] & 0xffff;
      const readOut = chargeOf(input[at + HIT.tag]);
      const charge = Math.max(0, calibration ? calibration.electrons(row * plane.columns + column, readOut) : readOut);
      const weight = Math.max(charge, MIN_WEIGHT);
      size++;
      weights += weight;
      columnSum += weight * (column - seedColumn);
      rowSum += weight * (row - seedRow);
      if ((input[at + HIT.time] | 0) < (input[earliestAt + HIT.time] | 0)) earliestAt = at;
      if (isDut) shape.add(column, row, charge);
      if (next[member] === member) break;
    }
    const earliestHit = ((earliestAt - HEADER.size) / HIT.size) | 0;
    const earliest = input[earliestAt + HIT.time] & this.model.cuts.timeBits;
    let columns = columnSum / weights;
    let rows = rowSum / weights;
    if (isDut) {
      shape.store(clusters.shapes, SHAPE.size * earliestHit);
      this.onDutCluster?.(earliestHit, this.membersOf(seed));
    }
    if (isDut && size > 1 && plane.eta) {
      columns += shape.etaShift(own, 0, seedColumn + columns);
      rows += shape.etaShift(own, 1, seedRow + rows);
    }
    const x = (seedColumn - (plane.columns - 1) / 2 + columns) * plane.pitchMm[0];
    let to = slot;
    for (const first = clusters.start(frame, layer); to > first && xMm[to - 1] > x; to--) {
      xMm[to] = xMm[to - 1];
      yMm[to] = yMm[to - 1];
      ticks[to] = ticks[to - 1];
      firstHit[to] = firstHit[to - 1];
    }
    xMm[to] = x;
    yMm[to] = (seedRow - (plane.rows - 1) / 2 + rows) * plane.pitchMm[1];
    ticks[to] = earliest;
    firstHit[to] = earliestHit;

    if (!histograms || !clusters.owns(frame, earliest)) return;
    const base = layerHistograms(layer);
    histograms.addToBin(base + LAYER_HISTOGRAM.counters, COUNTER.clusters, 1);
    histograms.fill(base + LAYER_HISTOGRAM.clusterSize, size);
    histograms.fill(base + LAYER_HISTOGRAM.clusterCharge, Math.log10(weights));
  }

  private membersOf(seed: number): number[] {
    const places = [this.hits.places[seed]];
    for (let member = seed; this.next[member] !== member;) places.push(this.hits.places[(member = this.next[member])]);
    return places;
  }
}
