import { histogramOffsets, type HistogramSpec } from '../../common/histograms/histogram.js';
import { record } from './layout.js';

/** One histogram's row in the table that both back ends fill by. A scale is bins per unit. */
export const AXES = record('offset', 'xBins', 'xMin', 'xScale', 'yBins', 'yMin', 'yScale');
// The compiler folds a module's own constants into code, but looks exported ones up on every use.
const { size: ROW, xBins: X_BINS, xMin: X_MIN, xScale: X_SCALE, yBins: Y_BINS, yMin: Y_MIN, yScale: Y_SCALE } = AXES;

export function axesTable(specs: readonly HistogramSpec[]): Float64Array {
  const { offsets } = histogramOffsets(specs);
  return Float64Array.from(
    specs.flatMap(({ id, x, y = { bins: 1, min: 0, max: 1 } }) => [
      offsets.get(id) ?? 0,
      ...[x, y].flatMap((axis) => [axis.bins, axis.min, axis.bins / (axis.max - axis.min)]),
    ]),
  );
}

/** The CPU's counterpart of the histogram functions in `shaders/lib/batch.wgsl`. */
export class HistogramFiller {
  private readonly axes: Float64Array;
  private readonly offsets: Int32Array;

  constructor(
    specs: readonly HistogramSpec[],
    private readonly sums: Float64Array,
  ) {
    this.axes = axesTable(specs);
    this.offsets = Int32Array.from(specs, (_, histogram) => this.axes[histogram * AXES.size + AXES.offset]);
  }

  addToBin(histogram: number, bin: number, entries: number): void {
    this.sums[this.offsets[histogram] + bin] += entries;
  }

  /** One entry for each. In so short a loop, the memory of many bins is fetched side by side. */
  addToBins(histogram: number, bins: Int32Array): void {
    const { sums } = this;
    const offset = this.offsets[histogram];
    for (let at = 0; at < bins.length; at++) sums[offset + bins[at]]++;
  }

  fill(histogram: number, x: number): void {
    const { axes } = this;
    const row = histogram * ROW;
    const bin = (x - axes[row + X_MIN]) * axes[row + X_SCALE];
    if (bin >= 0 && bin < axes[row + X_BINS]) this.sums[this.offsets[histogram] + (bin | 0)]++;
  }

  fillMap(histogram: number, x: number, y: number): void {
    const bin = this.mapBinOf(histogram, x, y);
    if (bin >= 0) this.sums[this.offsets[histogram] + bin]++;
  }

  /** Like `fill`, for field `x` of each of the entries, which have so many fields. */
  fillEach(histogram: number, entries: Float64Array, fields: number, x: number): void {
    const { sums } = this;
    const offset = this.offsets[histogram];
    const [bins, min, scale] = this.axes.subarray(histogram * ROW + X_BINS);
    for (let at = x; at < entries.length; at += fields) {
      const bin = (entries[at] - min) * scale;
      if (bin >= 0 && bin < bins) sums[offset + (bin | 0)]++;
    }
  }

  fillMapEach(histogram: number, entries: Float64Array, fields: number, x: number, y: number): void {
    const { sums } = this;
    const offset = this.offsets[histogram];
    const [xBins, xMin, xScale, yBins, yMin, yScale] = this.axes.subarray(histogram * ROW + X_BINS);
    for (let at = 0; at < entries.length; at += fields) {
      const xBin = (entries[at + x] - xMin) * xScale;
      const yBin = (entries[at + y] - yMin) * yScale;
      if (xBin >= 0 && xBin < xBins && yBin >= 0 && yBin < yBins)
        sums[offset + (yBin | 0) * (xBins | 0) + (xBin | 0)]++;
    }
  }

  /** For `addToBin`; -1 outside the map. */
  mapBinOf(histogram: number, x: number, y: number): number {
    const { axes } = this;
    const row = histogram * ROW;
    const xBins = axes[row + X_BINS] | 0;
    const xBin = (x - axes[row + X_MIN]) * axes[row + X_SCALE];
    const yBin = (y - axes[row + Y_MIN]) * axes[row + Y_SCALE];
    const isInside = xBin >= 0 && xBin < xBins && yBin >= 0 && yBin < axes[row + Y_BINS];
    return isInside ? (yBin | 0) * xBins + (xBin | 0) : -1;
  }

  /** For `addToBin`. What lies outside the map goes to its border. */
  nearestMapBin(histogram: number, x: number, y: number): number {
    const { axes } = this;
    const row = histogram * ROW;
    const xBins = axes[row + X_BINS] | 0;
    const xBin = Math.max(0, Math.min(xBins - 1, (x - axes[row + X_MIN]) * axes[row + X_SCALE]));
    const yBin = Math.max(0, Math.min(axes[row + Y_BINS] - 1, (y - axes[row + Y_MIN]) * axes[row + Y_SCALE]));
    return (yBin | 0) * xBins + (xBin | 0);
  }

  /** -1 outside the map. */
  yBinOf(histogram: number, y: number): number {
    const { axes } = this;
    const row = histogram * ROW;
    const bin = (y - axes[row + Y_MIN]) * axes[row + Y_SCALE];
    return bin >= 0 && bin < axes[row + Y_BINS] ? bin | 0 : -1;
  }

  xBinCount(histogram: number): number {
    return this.axes[histogram * ROW + X_BINS] | 0;
  }
}
