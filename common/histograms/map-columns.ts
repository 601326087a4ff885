// What is worked out from a map whose y is a peak that moves with x, such as a time residual against charge.
import { sum } from '../statistics/sum.js';
import { type Axis, binCentre } from './histogram.js';

export interface PeakMap {
  x: Axis;
  y: Axis;
  bins: Float64Array;
}

/** Neighbouring columns, with the entries of all of them along y. */
export interface Band {
  first: number;
  end: number;
  bins: Float64Array;
  entries: number;
  /** Of the peak, in units of y. */
  centre: number;
  rms: number;
}

/** The centre of fewer would follow their own scatter, and make the peak look narrower than it is. */
const MIN_BAND_ENTRIES = 40;
const CLIP_RMS = 3.5;

export const binWidth = ({ min, max, bins }: Axis): number => (max - min) / bins;

/** The first and last bin that are left once up to so many entries are taken off each end. */
export function trimmedBins(bins: ArrayLike<number>, entries: number): [number, number] {
  let [first, last] = [0, bins.length - 1];
  for (let below = bins[first]; below <= entries; below += bins[first]) first++;
  for (let above = bins[last]; above <= entries; above += bins[last]) last--;
  return [first, last];
}

/** Mean and RMS without the entries beyond so many RMS, found from the middle 80 % outwards. Needs entries. */
export function clippedMoments(
  axis: Axis,
  bins: Float64Array,
  clipRms: number,
): { entries: number; mean: number; rms: number } {
  let [first, last] = trimmedBins(bins, sum(bins) / 10);
  for (;;) {
    let [entries, moment, squares] = [0, 0, 0];
    for (let bin = first; bin <= last; bin++) {
      entries += bins[bin];
      moment += bins[bin] * bin;
      squares += bins[bin] * bin * bin;
    }
    const mean = moment / entries;
    const rms = Math.sqrt(Math.max(0, squares / entries - mean * mean));
    const from = Math.max(0, Math.ceil(mean - clipRms * rms - 1));
    const to = Math.min(bins.length - 1, Math.floor(mean + clipRms * rms + 1));
    if (from >= first && to <= last) return { entries, mean: binCentre(axis, mean), rms: rms * binWidth(axis) };
    [first, last] = [Math.min(first, from), Math.max(last, to)];
  }
}

export function columnEntries({ x, y, bins }: PeakMap): Float64Array {
  const entries = new Float64Array(x.bins);
  for (let row = 0, bin = 0; row < y.bins; row++) {
    for (let column = 0; column < x.bins; column++) entries[column] += bins[bin++];
  }
  return entries;
}

export function projectionOf({ x, y, bins }: PeakMap, first = 0, end = x.bins): Float64Array {
  const projection = new Float64Array(y.bins);
  for (let row = 0; row < y.bins; row++) {
    for (let column = first; column < end; column++) projection[row] += bins[row * x.bins + column];
  }
  return projection;
}

/** Columns are joined until they have enough entries; what is left at the end joins the last band. */
export function bandsOf(map: PeakMap): Band[] {
  const entries = columnEntries(map);
  const bands: Band[] = [];
  let left = sum(entries);
  for (let first = 0; left > 0;) {
    while (entries[first] === 0) first++;
    let [end, held] = [first, 0];
    while (held < left && (held < MIN_BAND_ENTRIES || left - held < MIN_BAND_ENTRIES)) held += entries[end++];
    const bins = projectionOf(map, first, end);
    const { mean, rms } = clippedMoments(map.y, bins, CLIP_RMS);
    bands.push({ first, end, bins, entries: held, centre: mean, rms });
    [first, left] = [end, left - held];
  }
  return bands;
}

/** The entries along y, each band moved by whole bins until its peak is at zero. */
export function straightened(y: Axis, bands: Band[]): Float64Array {
  const bins = new Float64Array(y.bins);
  for (const band of bands) {
    const shift = Math.round(band.centre / binWidth(y));
    for (let bin = Math.max(0, shift); bin < Math.min(y.bins, y.bins + shift); bin++)
      bins[bin - shift] += band.bins[bin];
  }
  return bins;
}
