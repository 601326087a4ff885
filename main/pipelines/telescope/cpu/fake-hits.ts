import type { HistogramFiller } from '../../../dataplane/histogram-filler.js';
import * as dutLayout from '../dut/layout.js';
import type { Dut } from '../dut/model.js';
import * as watching from '../dut/watch.js';
import * as layout from '../layout.js';
import type { TelescopeModel } from '../model.js';
import * as pixelMaps from '../pixel-maps.js';
import { Placement } from './candidate.js';
import type { Clusters } from './clusters.js';

// The compiler folds a module's own constants into code, but looks imported ones up on every use.
const { DUT_COUNTER, DUT_HISTOGRAM, SHAPE } = dutLayout;
const { WITNESSES } = watching;
const { FRAME, HEADER, HIT } = layout;
const { hasPixel } = pixelMaps;

/** Scatters a word's bits. */
function mixed(word: number): number {
  const once = Math.imul(word ^ (word >>> 16), 0x45d9f3b);
  const twice = Math.imul(once ^ (once >>> 16), 0x45d9f3b);
  return twice ^ (twice >>> 16);
}

/** Counts a DUT's hits that no particle explains. Mirrors `shaders/telescope/fake-hits.wgsl`. */
export class FakeHitCounter {
  private readonly placements: Placement[];
  private readonly watch: watching.Watch;
  /** The place that `isExplained` looks at, in local coordinates. */
  private xMm = NaN;
  private yMm = NaN;

  constructor(
    private readonly model: TelescopeModel,
    private readonly clusters: Clusters,
    private readonly dut: Dut,
  ) {
    this.placements = model.layers.map((layer) => new Placement(layer));
    this.watch = dut.watch;
  }

  count(frame: number, histograms: HistogramFiller): void {
    const { clusters, watch } = this;
    const { layer, histogramsAt } = this.dut;
    const { columns, rows, pitchMm } = this.model.layers[layer].plane;
    const counters = histogramsAt + DUT_HISTOGRAM.counters;
    if (!this.canWatch(frame)) return;
    histograms.addToBin(counters, DUT_COUNTER.watchedFrames, 1);
    for (let cluster = clusters.start(frame, layer); cluster < clusters.end(frame, layer); cluster++) {
      const ticks = clusters.ticks[cluster];
      const pixel = clusters.input[HEADER.size + HIT.size * clusters.firstHit[cluster] + HIT.pixel];
      if (!clusters.owns(frame, ticks) || !hasPixel(watch.watched, (pixel & 0xffff) * columns + (pixel >>> 16)))
        continue;
      this.xMm = clusters.xMm[cluster];
      this.yMm = clusters.yMm[cluster];
      if (this.isExplained(frame, ticks)) continue;
      histograms.addToBin(counters, DUT_COUNTER.fakeHits, clusters.shapes[clusters.shapeAt(cluster) + SHAPE.pixels]);

      // A fake hit near a particle is not seen. Another place, at random, measures how often that happens.
      const random = mixed(pixel ^ mixed(clusters.frameField(frame, FRAME.startLow)));
      const column = watch.corner[0] + (((random & 0xffff) * watch.span[0]) >>> 16);
      const row = watch.corner[1] + (((random >>> 16) * watch.span[1]) >>> 16);
      if (!hasPixel(watch.watched, row * columns + column)) continue;
      this.xMm = (column - (columns - 1) / 2) * pitchMm[0];
      this.yMm = (row - (rows - 1) / 2) * pitchMm[1];
      histograms.addToBin(counters, DUT_COUNTER.trials, 1);
      if (this.isExplained(frame, ticks)) histograms.addToBin(counters, DUT_COUNTER.hiddenTrials, 1);
    }
  }

  /** The data are whole, and the work is bounded. */
  private canWatch(frame: number): boolean {
    const { clusters, model } = this;
    const { layer } = this.dut;
    if (clusters.gapLayers(frame) & (model.mainSearch.layerSet | (1 << layer))) return false;
    let most = 0;
    for (let at = 0; at < WITNESSES; at++) {
      const witness = this.watch.witnesses[at];
      most = Math.max(most, clusters.end(frame, witness) - clusters.start(frame, witness));
    }
    return most * most * (clusters.end(frame, layer) - clusters.start(frame, layer)) <= model.cuts.maxWork;
  }

  /** Whether clusters of two witnesses point at the place, at this time. */
  private isExplained(frame: number, ticks: number): boolean {
    const { clusters, placements, watch } = this;
    const { windowTicks, maxSlope } = this.model.cuts;
    const { xMm, yMm } = clusters;
    const own = placements[this.dut.layer];
    const x = own.globalX(this.xMm, this.yMm);
    const y = own.globalY(this.xMm, this.yMm);
    const z = own.globalZ(this.xMm, this.yMm);
    for (let pair = 0; pair < WITNESSES; pair++) {
      const oneLayer = watch.witnesses[pair];
      const otherLayer = watch.witnesses[(pair + 1) % WITNESSES];
      const toleranceMm = watch.tolerancesMm[pair];
      const from = placements[oneLayer];
      const to = placements[otherLayer];
      for (let one = clusters.start(frame, oneLayer); one < clusters.end(frame, oneLayer); one++) {
        if (Math.abs(clusters.ticks[one] - ticks) > windowTicks) continue;
        const oneX = from.globalX(xMm[one], yMm[one]) - x;
        const oneY = from.globalY(xMm[one], yMm[one]) - y;
        const oneZ = from.globalZ(xMm[one], yMm[one]) - z;
        if (Math.max(Math.abs(oneX), Math.abs(oneY)) > toleranceMm + maxSlope * Math.abs(oneZ)) continue;
        for (let other = clusters.start(frame, otherLayer); other < clusters.end(frame, otherLayer); other++) {
          if (Math.abs(clusters.ticks[other] - ticks) > windowTicks) continue;
          const share = oneZ / (oneZ - (to.globalZ(xMm[other], yMm[other]) - z));
          const missX = oneX + share * (to.globalX(xMm[other], yMm[other]) - x - oneX);
          const missY = oneY + share * (to.globalY(xMm[other], yMm[other]) - y - oneY);
          if (Math.max(Math.abs(missX), Math.abs(missY)) < toleranceMm) return true;
        }
      }
    }
    return false;
  }
}
