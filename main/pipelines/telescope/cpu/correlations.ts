import type { HistogramFiller } from '../../../dataplane/histogram-filler.js';
import * as declared from '../histogram-order.js';
import * as layout from '../layout.js';
import type { TelescopeModel } from '../model.js';
import type { Clusters } from './clusters.js';

// The compiler folds a module's own constants into code, but looks imported ones up on every use.
const { LAYER_HISTOGRAM, layerHistograms } = declared;
const { FRAME, FRAME_KIND, HEADER, TICKS_PER_NS } = layout;

/** Centres of even clusters lie on bin edges, where float32 and float64 would round apart. */
const TIE_BREAK_PIXELS = 1 / 256;
const NOT_COUNTED = -1;

/**
 * Pairs every cluster of a layer with every one of the reference layer nearby in time, without any tracking.
 * A pair belongs to the frame that owns its later cluster. Mirrors `shaders/telescope/correlate.wgsl`.
 */
export class Correlator {
  /** By cluster: its place on the correlations' axes, found once for all its pairs. Only its own frame counts it. */
  private columnBins = new Int32Array(0);
  private rowBins = new Int32Array(0);

  constructor(
    private readonly model: TelescopeModel,
    private readonly clusters: Clusters,
  ) {}

  /** Takes the batch a layer at a time, whose histograms then stay in the cache. */
  run(isShower: Uint8Array, histograms: HistogramFiller): void {
    const { clusters, model } = this;
    const hits = clusters.input[HEADER.hitCount];
    if (this.rowBins.length < hits) [this.columnBins, this.rowBins] = [0, 1].map(() => new Int32Array(2 * hits));
    for (let layer = 0; layer < model.layers.length; layer++) this.findBins(layer, histograms);
    for (let layer = 0; layer < model.layers.length; layer++) {
      if (layer === model.referenceLayer) continue;
      for (let frame = clusters.firstFrame; frame < clusters.endFrame; frame++) {
        if (isShower[frame] === 0) this.fill(frame, layer, histograms);
      }
    }
  }

  /** A layer's column and row have the same bins in every correlation, as x or as y. */
  private findBins(layer: number, histograms: HistogramFiller): void {
    const { clusters, columnBins, rowBins } = this;
    const { xMm, yMm, ticks } = clusters;
    const { columns, rows, pitchMm } = this.model.layers[layer].plane;
    const base = layerHistograms(layer);
    for (let frame = 0; frame < clusters.endFrame; frame++) {
      for (let cluster = clusters.start(frame, layer), end = clusters.end(frame, layer); cluster < end; cluster++) {
        const column = xMm[cluster] / pitchMm[0] + (columns - 1) / 2 + TIE_BREAK_PIXELS;
        const row = yMm[cluster] / pitchMm[1] + (rows - 1) / 2 + TIE_BREAK_PIXELS;
        const columnBin = histograms.yBinOf(base + LAYER_HISTOGRAM.correlationXx, column);
        const rowBin = histograms.yBinOf(base + LAYER_HISTOGRAM.correlationYy, row);
        columnBins[cluster] = rowBin >= 0 && clusters.owns(frame, ticks[cluster]) ? columnBin : NOT_COUNTED;
        rowBins[cluster] = rowBin;
      }
    }
  }

  private fill(frame: number, layer: number, histograms: HistogramFiller): void {
    const { clusters } = this;
    this.pairUp(layer, frame, frame, 0, histograms);
    let agoTicks = clusters.frameField(frame, FRAME.gap);
    for (let earlier = frame - 1; earlier >= 0; earlier--) {
      if (clusters.kind(earlier) !== FRAME_KIND.normal) continue;
      if (agoTicks - clusters.frameField(earlier, FRAME.ownEnd) >= this.model.cuts.correlationTicks) return;
      this.pairUp(layer, frame, earlier, agoTicks, histograms);
      this.pairUp(layer, earlier, frame, -agoTicks, histograms);
      agoTicks += clusters.frameField(earlier, FRAME.gap);
    }
  }

  /** `leadTicks` is how much later the layer's frame starts than the reference's. */
  private pairUp(layer: number, frame: number, referenceFrame: number, leadTicks: number, to: HistogramFiller): void {
    const { clusters, columnBins, rowBins } = this;
    const { ticks } = clusters;
    const { referenceLayer, cuts } = this.model;
    const base = layerHistograms(layer);
    const xx = base + LAYER_HISTOGRAM.correlationXx;
    const yy = base + LAYER_HISTOGRAM.correlationYy;
    const referenceColumns = to.xBinCount(xx);
    const referenceRows = to.xBinCount(yy);
    const referenceFirst = clusters.start(referenceFrame, referenceLayer);
    const referenceEnd = clusters.end(referenceFrame, referenceLayer);
    for (let cluster = clusters.start(frame, layer), end = clusters.end(frame, layer); cluster < end; cluster++) {
      const column = columnBins[cluster];
      const row = rowBins[cluster];
      if (column === NOT_COUNTED) continue;
      for (let other = referenceFirst; other < referenceEnd; other++) {
        const otherColumn = columnBins[other];
        const otherRow = rowBins[other];
        if (otherColumn === NOT_COUNTED) continue;
        const delayTicks = ticks[cluster] - ticks[other] + leadTicks;
        to.fill(base + LAYER_HISTOGRAM.timeCorrelation, (delayTicks + 0.5) / TICKS_PER_NS);
        if (Math.abs(delayTicks) > cuts.windowTicks) continue;
        to.addToBin(xx, column * referenceColumns + otherColumn, 1);
        to.addToBin(yy, row * referenceRows + otherRow, 1);
        to.addToBin(base + LAYER_HISTOGRAM.correlationXy, column * referenceRows + otherRow, 1);
        to.addToBin(base + LAYER_HISTOGRAM.correlationYx, row * referenceColumns + otherColumn, 1);
      }
    }
  }
}
