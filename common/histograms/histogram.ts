/** Equal bins over [min, max). Entries outside the range are not filled. */
export interface Axis {
  title: string;
  unit?: string;
  bins: number;
  min: number;
  max: number;
  /** The axis holds the logarithm to base ten of this quantity. Plots label it with the quantity itself. */
  logOf?: { title: string; unit?: string };
}

/** How the histogram that users see is worked out from stored ones. See `readWhole`. */
export type Derivation =
  /** Stored in `SPECTRUM` bins, and shown in equal bins that suit its entries and those of single pixels. */
  | { kind: 'spectrum'; seedsId: string }
  /** Shown without the empty bins at the ends of its x axis. */
  | { kind: 'cropped' }
  /** Stored as sums of whole numbers, (value − offset) / step; the other histogram counts their 32-bit overflows. */
  | { kind: 'sum'; overflowsId: string; step: number; offset: number }
  /** Of that map: the mean y at each x, or its y less that mean. Nothing is stored for these and those below. */
  | { kind: 'profile' | 'straightened'; mapId: string }
  /** That map's y, of one bin along x or of all. */
  | { kind: 'projection'; mapId: string; column?: number }
  /** The entries of that map whose y lies within ± x of their peak, over all entries of the other histogram. */
  | { kind: 'within'; mapId: string; totalId: string };

/** A pipeline's declaration of one histogram; plots and the store work from it alone. */
export interface HistogramSpec {
  /** Unique in a pipeline: `kind` or `kind/plane name`. */
  id: string;
  /** What it shows, the same for every plane: `residual-x`. */
  kind: string;
  title: string;
  /** The heading under which views gather it: `Residuals`. */
  group: string;
  plane?: string;
  /** A named part of the plane. */
  region?: string;
  x: Axis;
  /** Present on maps, whose bins run along x first: index = yBin * x.bins + xBin. */
  y?: Axis;
  /** Views fit this peak's core with a Gaussian. */
  gaussianCore?: boolean;
  /** Of the pixels whose residual this is, in the unit of x. Plots choose their bins and their range by it. */
  pitch?: number;
  /** A difference of times that clocks count in steps. Plots choose bins that hide the steps, and always fit its core. */
  isClocked?: boolean;
  /** Of whole numbers that are mostly small. Plots end their axis soon after the entries. */
  isMultiplicity?: boolean;
  /** Views fit this spectrum with a Landau distribution folded with a Gaussian. */
  landauGauss?: boolean;
  /** Views show this histogram divided by that one, bin by bin, as an efficiency. */
  denominatorId?: string;
  /** The bins are sums of this quantity and the denominator counts them, so the ratio is a mean and no efficiency. */
  mean?: { title: string; unit?: string };
  /** Each bin of this efficiency holds all that those before it hold, so that the bins do not add up. */
  cumulative?: boolean;
  derivation?: Derivation;
  /** Only a denominator: not shown by itself. */
  hidden?: boolean;
}

export function binCount(spec: HistogramSpec): number {
  return spec.x.bins * (spec.y?.bins ?? 1);
}

export function binCentre(axis: Axis, bin: number): number {
  return axis.min + ((bin + 0.5) * (axis.max - axis.min)) / axis.bins;
}

/** The RMS of a box one pitch wide: the resolution of pixels that share no charge. */
export const binaryRms = (pitch: number): number => pitch / Math.sqrt(12);

/** A bin of an efficiency. Null where nothing has probed it, which is not 0 %. */
export function efficiencyPercent(count: number, denominator: number): number | null {
  return denominator > 0 ? (100 * count) / denominator : null;
}

/** A bin of a histogram of means. Null where it has no entries. */
export function binMean(summed: number, entries: number): number | null {
  return entries > 0 ? summed / entries : null;
}

/** Where each histogram starts when all stand back to back, in declared order, in one array of sums. */
export function histogramOffsets(specs: readonly HistogramSpec[]): { offsets: Map<string, number>; length: number } {
  const offsets = new Map<string, number>();
  let length = 0;
  for (const spec of specs) {
    offsets.set(spec.id, length);
    length += binCount(spec);
  }
  return { offsets, length };
}

/** Histogram declarations with their contents. */
export class HistogramSet {
  private readonly offsets: Map<string, number>;

  constructor(
    readonly specs: readonly HistogramSpec[],
    readonly sums: Float64Array,
  ) {
    this.offsets = histogramOffsets(specs).offsets;
  }

  /** The bins are a view of the sums, not a copy. */
  find(id: string): { spec: HistogramSpec; bins: Float64Array } | undefined {
    const spec = this.specs.find((candidate) => candidate.id === id);
    const offset = this.offsets.get(id);
    if (spec === undefined || offset === undefined) return undefined;
    return { spec, bins: this.sums.subarray(offset, offset + binCount(spec)) };
  }

  /** For histograms that the caller has declared itself. */
  get(id: string): { spec: HistogramSpec; bins: Float64Array } {
    const found = this.find(id);
    if (!found) throw new Error(`No histogram is named ${id}`);
    return found;
  }
}
