import { chargeOf, PLANE_BITS } from '../../../formats/hit-packet.js';
import type { HistogramFiller } from '../../../dataplane/histogram-filler.js';
import { LAYER_HISTOGRAM, layerHistograms } from '../histograms.js';
import { COUNTER, FRAME, FRAME_KIND, HEADER, HIT } from '../layout.js';
import type { TelescopeModel } from '../model.js';
import { hasPixel } from '../pixel-maps.js';
import type { Clusters } from './clusters.js';

/** Keeps a cluster whose charges are all zero from having no centre. */
const MIN_WEIGHT = 1e-6;

/** Masks hits and joins neighbours in space and time into clusters. Mirrors `shaders/telescope/cluster.wgsl`. */
export class Clusterer {
  /** Where in the input a frame's unmasked hits lie, by layer, then column and row. */
  private order = new Int32Array(0);
  /** Next member of the same cluster, as a rank in `order`; the last points at itself, and -1 is unclaimed. */
  private next = new Int32Array(0);

  constructor(
    private readonly model: TelescopeModel,
    private readonly clusters: Clusters,
  ) {}

  run(input: Uint32Array, histograms?: HistogramFiller): void {
    const { clusters } = this;
    clusters.reset(input);
    if (this.order.length < input[HEADER.hitCount]) {
      this.order = new Int32Array(2 * input[HEADER.hitCount]);
      this.next = new Int32Array(2 * input[HEADER.hitCount]);
    }
    for (let frame = 0; frame < clusters.endFrame; frame++) {
      const filler = frame >= clusters.firstFrame ? histograms : undefined;
      const unmasked = this.collectHits(frame, filler);
      const count = clusters.kind(frame) === FRAME_KIND.normal ? unmasked : 0;
      this.sortHits(count);
      this.clusterFrame(frame, count, filler);
    }
  }

  private collectHits(frame: number, histograms?: HistogramFiller): number {
    const { clusters, order } = this;
    const { input } = clusters;
    const first = HEADER.size + HIT.size * clusters.frameField(frame, FRAME.firstHit);
    const end = first + HIT.size * clusters.frameField(frame, FRAME.hitCount);
    let count = 0;
    for (let at = first; at < end; at += HIT.size) {
      const layer = input[at + HIT.tag] & PLANE_BITS;
      const { plane, masked } = this.model.layers[layer];
      const column = input[at + HIT.pixel] >>> 16;
      const row = input[at + HIT.pixel] & 0xffff;
      const isMasked = hasPixel(masked, row * plane.columns + column);
      if (!isMasked) order[count++] = at;
      if (!histograms || !clusters.owns(frame, input[at + HIT.time])) continue;
      const base = layerHistograms(layer);
      histograms.addToBin(base + LAYER_HISTOGRAM.counters, COUNTER.hits, 1);
      if (isMasked) histograms.addToBin(base + LAYER_HISTOGRAM.counters, COUNTER.maskedHits, 1);
      histograms.fillMap(base + (isMasked ? LAYER_HISTOGRAM.maskedHitMap : LAYER_HISTOGRAM.hitMap), column, row);
    }
    return count;
  }

  /** Shell sort: in place, and as quick as insertion on the usual handful of hits. */
  private sortHits(count: number): void {
    const { order } = this;
    const { input } = this.clusters;
    let gap = 1;
    while (9 * gap < count) gap = 3 * gap + 1;
    for (; gap > 0; gap = (gap / 3) | 0) {
      for (let rank = gap; rank < count; rank++) {
        const hit = order[rank];
        let to = rank;
        for (; to >= gap && comesBefore(input, hit, order[to - gap]); to -= gap) order[to] = order[to - gap];
        order[to] = hit;
      }
    }
  }

  private clusterFrame(frame: number, count: number, histograms?: HistogramFiller): void {
    const { clusters, order, next } = this;
    const { input, bounds, layerCount } = clusters;
    let end = 0;
    let clusterEnd = clusters.frameField(frame, FRAME.firstHit);
    for (let layer = 0; layer < layerCount; layer++) {
      bounds[frame * (layerCount + 1) + layer] = clusterEnd;
      const first = end;
      while (end < count && (input[order[end] + HIT.tag] & PLANE_BITS) === layer) next[end++] = -1;
      for (let seed = first; seed < end; seed++) {
        if (next[seed] >= 0) continue;
        this.grow(layer, seed, end);
        this.store(frame, layer, seed, clusterEnd++, histograms);
      }
    }
    bounds[frame * (layerCount + 1) + layerCount] = clusterEnd;
  }

  /** Breadth first from the seed. Everything before the seed is claimed, and nothing beyond the reach can join. */
  private grow(layer: number, seed: number, end: number): void {
    const { order, next } = this;
    const { input } = this.clusters;
    const { reach } = this.model.layers[layer];
    let last = (next[seed] = seed);
    for (let member = seed; ; member = next[member]) {
      const pixel = input[order[member] + HIT.pixel];
      const time = input[order[member] + HIT.time];
      let other = member;
      while (other > seed && (pixel >>> 16) - (input[order[other - 1] + HIT.pixel] >>> 16) <= reach[0]) other--;
      for (; other < end; other++) {
        const otherPixel = input[order[other] + HIT.pixel];
        if ((otherPixel >>> 16) - (pixel >>> 16) > reach[0]) break;
        if (next[other] >= 0 || Math.abs((otherPixel & 0xffff) - (pixel & 0xffff)) > reach[1]) continue;
        if (Math.abs(input[order[other] + HIT.time] - time) > this.model.cuts.windowTicks) continue;
        next[last] = next[other] = other;
        last = other;
      }
      if (member === last) return;
    }
  }

  private store(frame: number, layer: number, seed: number, slot: number, histograms?: HistogramFiller): void {
    const { clusters, order, next } = this;
    const { input, xMm, yMm, ticks } = clusters;
    const { plane } = this.model.layers[layer];
    const seedColumn = input[order[seed] + HIT.pixel] >>> 16;
    const seedRow = input[order[seed] + HIT.pixel] & 0xffff;
    let size = 0;
    let charge = 0;
    let columnSum = 0;
    let rowSum = 0;
    let earliest = input[order[seed] + HIT.time];
    for (let member = seed; ; member = next[member]) {
      const at = order[member];
      const weight = Math.max(chargeOf(input[at + HIT.tag]), MIN_WEIGHT);
      size++;
      charge += weight;
      columnSum += weight * ((input[at + HIT.pixel] >>> 16) - seedColumn);
      rowSum += weight * ((input[at + HIT.pixel] & 0xffff) - seedRow);
      earliest = Math.min(earliest, input[at + HIT.time]);
      if (next[member] === member) break;
    }
    const x = (seedColumn - (plane.columns - 1) / 2 + columnSum / charge) * plane.pitchMm[0];
    let to = slot;
    for (const first = clusters.start(frame, layer); to > first && xMm[to - 1] > x; to--) {
      xMm[to] = xMm[to - 1];
      yMm[to] = yMm[to - 1];
      ticks[to] = ticks[to - 1];
    }
    xMm[to] = x;
    yMm[to] = (seedRow - (plane.rows - 1) / 2 + rowSum / charge) * plane.pitchMm[1];
    ticks[to] = earliest;

    if (!histograms || !clusters.owns(frame, earliest)) return;
    const base = layerHistograms(layer);
    histograms.addToBin(base + LAYER_HISTOGRAM.counters, COUNTER.clusters, 1);
    histograms.fill(base + LAYER_HISTOGRAM.clusterSize, size);
    histograms.fill(base + LAYER_HISTOGRAM.clusterCharge, Math.log10(charge));
  }
}

function comesBefore(input: Uint32Array, a: number, b: number): boolean {
  const layers = (input[a + HIT.tag] & PLANE_BITS) - (input[b + HIT.tag] & PLANE_BITS);
  return (layers || input[a + HIT.pixel] - input[b + HIT.pixel] || a - b) < 0;
}
