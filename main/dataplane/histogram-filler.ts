import { histogramOffsets, type HistogramSpec } from '../../common/histograms/histogram.js';
import { record } from './layout.js';

/** One histogram's row in the table that both back ends fill by. A scale is bins per unit. */
export const AXES = record('offset', 'xBins', 'xMin', 'xScale', 'yBins', 'yMin', 'yScale');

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

  fill(histogram: number, x: number): void {
    const { axes } = this;
    const row = histogram * AXES.size;
    const bin = (x - axes[row + AXES.xMin]) * axes[row + AXES.xScale];
    if (bin >= 0 && bin < axes[row + AXES.xBins]) this.sums[this.offsets[histogram] + (bin | 0)]++;
  }

  fillMap(histogram: number, x: number, y: number): void {
    const { axes } = this;
    const row = histogram * AXES.size;
    const xBins = axes[row + AXES.xBins] | 0;
    const xBin = (x - axes[row + AXES.xMin]) * axes[row + AXES.xScale];
    const yBin = (y - axes[row + AXES.yMin]) * axes[row + AXES.yScale];
    if (xBin >= 0 && xBin < xBins && yBin >= 0 && yBin < axes[row + AXES.yBins]) {
      this.sums[this.offsets[histogram] + (yBin | 0) * xBins + (xBin | 0)]++;
    }
  }
}
