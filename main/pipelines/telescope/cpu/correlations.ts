import type { HistogramFiller } from '../../../dataplane/histogram-filler.js';
import { LAYER_HISTOGRAM, layerHistograms } from '../histograms.js';
import { FRAME, FRAME_KIND, TICKS_PER_NS } from '../layout.js';
import type { TelescopeModel } from '../model.js';
import type { Clusters } from './clusters.js';

/**
 * Pairs every cluster of a layer with every one of the reference layer nearby in time, without any tracking.
 * A pair belongs to the frame that owns its later cluster. Mirrors `shaders/telescope/correlate.wgsl`.
 */
export class Correlator {
  constructor(
    private readonly model: TelescopeModel,
    private readonly clusters: Clusters,
  ) {}

  fill(frame: number, layer: number, histograms: HistogramFiller): void {
    const { clusters } = this;
    const { referenceLayer, cuts } = this.model;
    if (layer === referenceLayer) return;
    this.pairUp(layer, frame, frame, 0, histograms);
    let agoTicks = clusters.frameField(frame, FRAME.gap);
    for (let earlier = frame - 1; earlier >= 0; earlier--) {
      if (clusters.kind(earlier) !== FRAME_KIND.normal) continue;
      if (agoTicks - clusters.frameField(earlier, FRAME.ownEnd) >= cuts.correlationTicks) return;
      this.pairUp(layer, frame, earlier, agoTicks, histograms);
      this.pairUp(layer, earlier, frame, -agoTicks, histograms);
      agoTicks += clusters.frameField(earlier, FRAME.gap);
    }
  }

  /** `leadTicks` is how much later the layer's frame starts than the reference's. */
  private pairUp(layer: number, frame: number, referenceFrame: number, leadTicks: number, to: HistogramFiller): void {
    const { clusters } = this;
    const { xMm, yMm, ticks } = clusters;
    const { layers, referenceLayer, cuts } = this.model;
    const { plane } = layers[layer];
    const reference = layers[referenceLayer].plane;
    const base = layerHistograms(layer);
    const referenceEnd = clusters.end(referenceFrame, referenceLayer);
    for (let cluster = clusters.start(frame, layer); cluster < clusters.end(frame, layer); cluster++) {
      if (!clusters.owns(frame, ticks[cluster])) continue;
      const column = xMm[cluster] / plane.pitchMm[0] + (plane.columns - 1) / 2 + TIE_BREAK_PIXELS;
      const row = yMm[cluster] / plane.pitchMm[1] + (plane.rows - 1) / 2 + TIE_BREAK_PIXELS;
      for (let other = clusters.start(referenceFrame, referenceLayer); other < referenceEnd; other++) {
        if (!clusters.owns(referenceFrame, ticks[other])) continue;
        const delayTicks = ticks[cluster] - ticks[other] + leadTicks;
        to.fill(base + LAYER_HISTOGRAM.timeCorrelation, (delayTicks + 0.5) / TICKS_PER_NS);
        if (Math.abs(delayTicks) > cuts.windowTicks) continue;
        const otherColumn = xMm[other] / reference.pitchMm[0] + (reference.columns - 1) / 2 + TIE_BREAK_PIXELS;
        const otherRow = yMm[other] / reference.pitchMm[1] + (reference.rows - 1) / 2 + TIE_BREAK_PIXELS;
        to.fillMap(base + LAYER_HISTOGRAM.correlationXx, otherColumn, column);
        to.fillMap(base + LAYER_HISTOGRAM.correlationYy, otherRow, row);
        to.fillMap(base + LAYER_HISTOGRAM.correlationXy, otherRow, column);
        to.fillMap(base + LAYER_HISTOGRAM.correlationYx, otherColumn, row);
      }
    }
  }
}

/** Centres of even clusters lie on bin edges, where float32 and float64 would round apart. */
const TIE_BREAK_PIXELS = 1 / 256;
