import type { HistogramView } from './histogram-wire.js';
import type { HistogramSpec } from './histogram.js';
import { axisWindow, rebin } from './rebin.js';
import { fitGaussianCore } from './gaussian-core.js';
import { fitLandauGauss } from './landau-gauss.js';
import { moments } from './moments.js';

/** At its finest binning. Only `denominator` tells whether it is a ratio: a derived one has no `denominatorId`. */
export interface WholeHistogram<Bins = Float64Array> {
  spec: HistogramSpec;
  bins: Bins;
  denominator?: Bins;
}

interface Window {
  xBins: number;
  yBins: number;
  xMin?: number;
  xMax?: number;
  yMin?: number;
  yMax?: number;
}

function total(bins: Float64Array): number {
  let sum = 0;
  for (let bin = 0; bin < bins.length; bin++) sum += bins[bin];
  return sum;
}

/** Crops and rebins a histogram for one plot. */
export function viewOf({ spec, bins: filling, denominator }: WholeHistogram, wanted: Window): HistogramView {
  // Live bins keep filling; a copy keeps a peak, its moments and its fit consistent. Maps are too large to copy.
  const bins = spec.y ? filling : filling.slice();
  const x = axisWindow(spec.x, { maxBins: wanted.xBins, min: wanted.xMin, max: wanted.xMax });
  const y = spec.y && axisWindow(spec.y, { maxBins: wanted.yBins, min: wanted.yMin, max: wanted.yMax });
  const core = spec.gaussianCore && !y ? fitGaussianCore(spec.x, bins) : null;
  // Each bin of a cumulative histogram holds those before it already.
  const merge = (all: Float64Array): Float64Array =>
    spec.cumulative
      ? Float64Array.from({ length: x.axis.bins }, (_, bin) => all[Math.min(x.end, x.first + (bin + 1) * x.factor) - 1])
      : rebin(all, spec.x.bins, x, y);
  const merged = merge(bins);
  const isWhole = x.end - x.first === spec.x.bins && (!y || y.end - y.first === spec.y?.bins);
  return {
    spec,
    x: x.axis,
    y: y?.axis,
    bins: merged,
    denominator: denominator && merge(denominator),
    lastBinCoverage: [x.lastBinCoverage, y?.lastBinCoverage ?? 1],
    entries: total((spec.mean && denominator) ?? (isWhole ? merged : bins)),
    moments: y || spec.mean ? null : moments(spec.x, bins),
    core: core && { ...core, amplitude: core.amplitude * x.factor },
    ...(spec.landauGauss && { landauGauss: fitLandauGauss(spec.x, bins) }),
  };
}
