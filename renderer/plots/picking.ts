import type { Axis } from '../../common/histograms/histogram.js';
import type { Area } from './figure-chart.js';
import type { Mark, Range, Zoom } from '../../common/plots/figure.js';
import { binAt } from '../../common/plots/histogram-figure.js';

/** Bins of a map as declared, first and last included: on a hit map, pixels. */
export interface PixelBlock {
  columns: Range;
  rows: Range;
}

/** Few enough for the smallest plot to show each bin. */
const CLOSE_UP_BINS = 24;

export function pixelAxis(title: string, pixels: number): Axis {
  return { title, bins: pixels, min: -0.5, max: pixels - 0.5 };
}

export function blockOf({ x, y }: Area, xAxis: Axis, yAxis: Axis): PixelBlock {
  return { columns: [binAt(xAxis, x[0]), binAt(xAxis, x[1])], rows: [binAt(yAxis, y[0]), binAt(yAxis, y[1])] };
}

export function isClick({ x, y }: Area): boolean {
  return x[0] === x[1] && y[0] === y[1];
}

/** The zoom that shows single bins around a click. */
export function closeUp({ x, y }: Area, xAxis: Axis, yAxis: Axis): Zoom {
  const around = (value: number, axis: Axis): Range => {
    const first = Math.max(0, Math.min(axis.bins - CLOSE_UP_BINS, binAt(axis, value) - CLOSE_UP_BINS / 2));
    const edge = (bin: number): number => axis.min + (Math.min(bin, axis.bins) * (axis.max - axis.min)) / axis.bins;
    return [edge(first), edge(first + CLOSE_UP_BINS)];
  };
  return { x: around(x[0], xAxis), y: around(y[0], yAxis) };
}

/** Marks for a hit map, from sorted pixel indices (row * columns + column). Neighbours in a row share one. */
export function pixelMarks(pixels: readonly number[], columns: number): Mark[] {
  const marks: Mark[] = [];
  for (let first = 0, last = 0; first < pixels.length; first = ++last) {
    while (pixels[last + 1] === pixels[last] + 1 && pixels[last + 1] % columns !== 0) last++;
    const row = Math.floor(pixels[first] / columns);
    marks.push({ x: [(pixels[first] % columns) - 0.5, (pixels[last] % columns) + 0.5], y: [row - 0.5, row + 0.5] });
  }
  return marks;
}
