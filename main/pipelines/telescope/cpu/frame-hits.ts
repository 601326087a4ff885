import * as hitPacket from '../../../formats/hit-packet.js';
import type { HistogramFiller } from '../../../dataplane/histogram-filler.js';
import * as declared from '../histogram-order.js';
import * as layout from '../layout.js';
import type { TelescopeModel } from '../model.js';
import * as pixelMaps from '../pixel-maps.js';
import type { Clusters } from './clusters.js';

// The compiler folds a module's own constants into code, but looks imported ones up on every use.
const { PLANE_BITS } = hitPacket;
const { LAYER_HISTOGRAM, layerHistograms } = declared;
const { COUNTER, FRAME, HEADER, HIT } = layout;
const { hasPixel } = pixelMaps;

/** Together the hit maps are far larger than the cache, so each is filled by itself, with up to this many hits. */
const WAITING_HITS = 2 ** 16;

/** One frame's unmasked hits, by layer, then column and row. It also counts all hits, and fills the hit maps. */
export class FrameHits {
  /** By rank: column << 16 | row, and where the hit lies in the input. */
  pixels = new Int32Array(0);
  places = new Int32Array(0);
  /** The rank after each layer's last. */
  readonly layerEnds: Int32Array;
  private unsorted = new Int32Array(0);
  private count = 0;
  /** Null for a layer that has none. */
  private readonly masks: (pixelMaps.PixelMap | null)[];
  /** By layer, the bins that its hit map has yet to get. */
  private readonly waitingBins: Int32Array;
  private readonly waitingCounts: Int32Array;

  constructor(
    private readonly model: TelescopeModel,
    private readonly clusters: Clusters,
  ) {
    this.layerEnds = new Int32Array(model.layers.length);
    this.waitingBins = new Int32Array(WAITING_HITS * model.layers.length);
    this.waitingCounts = new Int32Array(model.layers.length);
    this.masks = model.layers.map(({ plane, masked }) => (plane.maskedPixels.length > 0 ? masked : null));
  }

  /** Call `fillHitMaps` after the batch's last frame. */
  collect(frame: number, histograms?: HistogramFiller): void {
    const { clusters, layerEnds, masks, waitingBins, waitingCounts } = this;
    const { input } = clusters;
    const hits = clusters.frameField(frame, FRAME.hitCount);
    if (this.unsorted.length < hits) {
      [this.unsorted, this.pixels, this.places] = [0, 1, 2].map(() => new Int32Array(2 * hits));
    }
    const { unsorted } = this;
    const { timeBits } = this.model.cuts;
    const first = HEADER.size + HIT.size * clusters.frameField(frame, FRAME.firstHit);
    let count = 0;
    for (let layer = 0; layer < layerEnds.length; layer++) layerEnds[layer] = 0;
    for (let at = first; at < first + HIT.size * hits; at += HIT.size) {
      const layer = input[at + HIT.tag] & PLANE_BITS;
      const column = input[at + HIT.pixel] >>> 16;
      const row = input[at + HIT.pixel] & 0xffff;
      const mask = masks[layer];
      const isMasked = mask !== null && hasPixel(mask, row * this.model.layers[layer].plane.columns + column);
      if (!isMasked) {
        unsorted[count++] = at;
        layerEnds[layer]++;
      }
      if (!histograms || !clusters.owns(frame, input[at + HIT.time] & timeBits)) continue;
      const base = layerHistograms(layer);
      histograms.addToBin(base + LAYER_HISTOGRAM.counters, COUNTER.hits, 1);
      if (isMasked) {
        histograms.addToBin(base + LAYER_HISTOGRAM.counters, COUNTER.maskedHits, 1);
        histograms.fillMap(base + LAYER_HISTOGRAM.maskedHitMap, column, row);
        continue;
      }
      const bin = histograms.mapBinOf(base + LAYER_HISTOGRAM.hitMap, column, row);
      if (bin >= 0) waitingBins[WAITING_HITS * layer + waitingCounts[layer]++] = bin;
      if (waitingCounts[layer] === WAITING_HITS) this.fillHitMaps(histograms);
    }
    this.count = count;
  }

  fillHitMaps(histograms: HistogramFiller): void {
    const { waitingBins, waitingCounts } = this;
    for (let layer = 0; layer < waitingCounts.length; layer++) {
      const first = WAITING_HITS * layer;
      const hitMap = layerHistograms(layer) + LAYER_HISTOGRAM.hitMap;
      histograms.addToBins(hitMap, waitingBins.subarray(first, first + waitingCounts[layer]));
    }
    waitingCounts.fill(0);
  }

  /** Puts the collected hits in order, and returns their number. */
  sort(): number {
    const { unsorted, pixels, places, layerEnds, count } = this;
    const { input } = this.clusters;
    for (let layer = 0, start = 0; layer < layerEnds.length; layer++) {
      const hits = layerEnds[layer];
      layerEnds[layer] = start;
      start += hits;
    }
    for (let hit = 0; hit < count; hit++) {
      const at = unsorted[hit];
      const rank = layerEnds[input[at + HIT.tag] & PLANE_BITS]++;
      pixels[rank] = input[at + HIT.pixel];
      places[rank] = at;
    }
    for (let layer = 0, start = 0; layer < layerEnds.length; start = layerEnds[layer++]) {
      this.sortLayer(start, layerEnds[layer]);
    }
    return count;
  }

  /** Shell sort: in place, and as quick as insertion on the usual handful of hits. */
  private sortLayer(start: number, end: number): void {
    const { pixels, places } = this;
    let gap = 1;
    while (9 * gap < end - start) gap = 3 * gap + 1;
    for (; gap > 0; gap = (gap / 3) | 0) {
      for (let rank = start + gap; rank < end; rank++) {
        const pixel = pixels[rank];
        const place = places[rank];
        let to = rank;
        for (; to >= start + gap && (pixel - pixels[to - gap] || place - places[to - gap]) < 0; to -= gap) {
          pixels[to] = pixels[to - gap];
          places[to] = places[to - gap];
        }
        pixels[to] = pixel;
        places[to] = place;
      }
    }
  }
}
