export type Range = readonly [min: number, max: number];

export interface Scale {
  /** With its unit. */
  title: string;
  range: Range;
  log: boolean;
  /** `whole`: no ticks between whole numbers. `time`: milliseconds since 1970, labelled in local time. `exponent`: logarithms to base ten, labelled with the numbers themselves. */
  kind?: 'whole' | 'time' | 'exponent';
}

export interface Curve {
  label: string;
  /** `steps`: `x` holds bin edges, and `y[i]` lasts from `x[i]` to `x[i + 1]`. */
  shape: 'steps' | 'line' | 'points' | 'joined-points';
  /** Index into the palette's curve colours. */
  colour: number;
  filled?: boolean;
  dashed?: boolean;
  x: number[];
  /** null leaves a gap. */
  y: (number | null)[];
  /** Of points: the ends of each error bar. */
  intervals?: (Range | undefined)[];
  /** Of points: those drawn as an arrow down from `y`. */
  isUpperLimit?: boolean[];
}

/** A rectangle over a plot, in the units of its axes. Without `y` it is a band, and without width a line. */
export interface Mark {
  x: Range;
  y?: Range;
}

export interface MarkLayer {
  /** For the legend. */
  label: string;
  /** `strong` is vermilion and `changed` magenta, which no colour map holds; `quiet` is grey. */
  tone: 'strong' | 'changed' | 'quiet';
  /** Without an outline, which beside a curve would pass for a part of it. */
  isShade?: boolean;
  marks: readonly Mark[];
}

export interface ColourMap {
  columns: number;
  rows: number;
  /** Along x first, lowest y first. NaN: an empty bin. */
  values: Float64Array;
  z: Scale;
  /** Paints empty bins grey instead of leaving them blank, where the scale's dark end is a finding. */
  greysEmptyBins: boolean;
  /** What grey means, for the legend. */
  greyLabel?: string;
}

/** A number printed with a plot. */
export interface Fact {
  label: string;
  value: string;
}

/** What a plot shows, apart from how: the screen and the exported files both draw from this. */
export interface Figure {
  x: Scale;
  y: Scale;
  curves: Curve[];
  /** Covers the ranges of `x` and `y`. */
  map?: ColourMap;
  layers?: readonly MarkLayer[];
  /** How far the keyboard may pan and zoom out. */
  bounds?: Zoom;
  facts: Fact[];
  /** Set when there is nothing to draw: why. */
  emptyReason?: string;
  readOut: (x: number, y: number) => string;
}

export interface Zoom {
  x: Range;
  y?: Range;
}

/** The range of a count or rate axis: from zero, or whole decades, with room above the data. */
export function rangeAbove(values: Iterable<number | null>, log: boolean): Range {
  let [least, most] = [Infinity, 0];
  for (const value of values) {
    if (value === null || !(value > 0)) continue;
    least = Math.min(least, value);
    most = Math.max(most, value);
  }
  if (most === 0) return log ? [0.1, 10] : [0, 1];
  if (!log) return [0, most * 1.08];
  return [10 ** Math.floor(Math.log10(least * 0.99)), 10 ** Math.ceil(Math.log10(most * 1.01))];
}

/** The range of values that need not include zero, with `margin` of it to spare at each end. */
export function rangeAround(values: readonly number[], log: boolean, margin: number): Range {
  if (values.length === 0) return rangeAbove(values, log);
  const range: Range = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  // Means that differ only by rounding are equal.
  if (range[1] - range[0] <= 1e-9 * Math.abs(range[1]))
    return log ? [range[0] / 2, range[1] * 2] : [range[0] - 0.5, range[1] + 0.5];
  return [valueAt({ title: '', range, log }, -margin), valueAt({ title: '', range, log }, 1 + margin)];
}

/** Where a value lies on a scale: 0 at its minimum, 1 at its maximum. */
export function fractionOf({ range: [min, max], log }: Scale, value: number): number {
  if (!log) return (value - min) / (max - min);
  return value > 0 ? Math.log(value / min) / Math.log(max / min) : 0;
}

/** The inverse of `fractionOf`. */
export function valueAt({ range: [min, max], log }: Scale, fraction: number): number {
  return log ? min * (max / min) ** fraction : min + fraction * (max - min);
}
