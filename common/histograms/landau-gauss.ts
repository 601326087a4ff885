import { type FoldedLandau, foldedLandau } from '../statistics/landau.js';
import { sum } from '../statistics/sum.js';
import type { Axis } from './histogram.js';
import { type LandauFit, maximiseLikelihood } from './landau-likelihood.js';
import { type Cell, findSpectrumPeak, type SpectrumPeak } from './spectrum-peak.js';

/** A Landau distribution folded with a Gaussian, in the units of the histogram's axis. */
export interface LandauGauss {
  /** The Landau's most probable value. */
  mpv: number;
  /** Enlarged by √(χ²/ndf) where the curve clearly misses the bins. */
  mpvError: number;
  /** The Landau's scale parameter, about a quarter of its full width at half maximum. */
  width: number;
  /** Of the Gaussian. */
  sigma: number;
  /** Where the folded curve is highest. */
  peak: number;
  /** Entries under the whole curve. */
  area: number;
  chi2PerNdf: number;
  rangeMin: number;
  rangeMax: number;
}

/** In units of bins. */
interface RangeFit extends LandauFit {
  cells: Cell[];
  from: number;
  to: number;
  chi2: number;
  ndf: number;
}

const MIN_ENTRIES = 30;
const MIN_CELLS = 4;
/** The range begins where the curve has risen to this share of its height, and later if the low side is spoilt. */
const [LOW_HEIGHT, SPOILT_LOW_HEIGHT] = [0.1, 0.5];
/** The range ends so many full widths above the peak. */
const TAIL_WIDTHS = 2.5;
/** A curve that begins higher than this share of its peak might as well only fall. */
const MAX_FIRST_HEIGHT = 0.85;
/** Twice the log-likelihood by which the curve must beat a flat line, and any exponential. */
const [MIN_GAIN_OVER_FLAT, MIN_GAIN_OVER_FALL] = [16, 1];
/** More is asked where the rise rests on the first bin with entries, since a threshold would thin that too. */
const MIN_GAIN_FROM_START = 9;
/** Of the entries, how many may stand on the wrong side of any value, beyond what chance explains. */
const MAX_MISPLACED_SHARE = 0.06;

/** Entries per unit of the axis. */
export function landauGaussCurve(fit: LandauGauss): (x: number) => number {
  const at = foldedLandau(fit);
  return (x) => fit.area * at(x).density;
}

/** Good to a few per cent. */
const fullWidthOf = ({ width, sigma }: FoldedLandau): number => 1.3 * width + Math.hypot(2.72 * width, 2.355 * sigma);

/** The last value from `low` to `high` for which `isBelow` holds. */
function bisect(low: number, high: number, isBelow: (x: number) => boolean): number {
  for (let halving = 0; halving < 20; halving++) {
    const middle = (low + high) / 2;
    if (isBelow(middle)) low = middle;
    else high = middle;
  }
  return low;
}

function peakOf(shape: FoldedLandau): number {
  const [at, step] = [foldedLandau(shape), fullWidthOf(shape) / 200];
  return bisect(shape.mpv, shape.mpv + shape.sigma, (x) => at(x + step).density > at(x - step).density);
}

/** Over the range that suits `start`. */
function fitRange(found: SpectrumPeak, start: FoldedLandau, lowHeight: number): RangeFit | null {
  const [at, peak, fullWidth] = [foldedLandau(start), peakOf(start), fullWidthOf(start)];
  const level = lowHeight * at(peak).density;
  const rise = bisect(peak - 2 * fullWidth, peak, (x) => at(x).density < level);
  const cells = found.cells
    .filter(({ to }) => to > rise)
    .filter(({ from }, cell) => from < peak + TAIL_WIDTHS * fullWidth || cell < MIN_CELLS + 2);
  const fit = cells.length < MIN_CELLS ? null : maximiseLikelihood(cells, start);
  if (!fit) return null;
  const chi2 = sum(fit.expected.map((expected, cell) => (cells[cell].count - expected) ** 2 / expected));
  return { ...fit, cells, from: cells[0].from, to: cells.at(-1)!.to, chi2, ndf: Math.max(1, cells.length - MIN_CELLS) };
}

const missesBins = ({ chi2, ndf }: RangeFit): boolean => chi2 > ndf + 4 * Math.sqrt(2 * ndf);

/** Twice the log-likelihood by which the fit beats an exponential that falls by so many e-folds over the range. */
function gainOver({ cells, expected, from, to }: RangeFit, folds: number): number {
  const rival = cells.map((cell) => (cell.to - cell.from) * Math.exp((-folds * cell.from) / (to - from)));
  const scale = sum(expected) / sum(rival);
  return 2 * sum(cells.map(({ count }, cell) => count * Math.log(expected[cell] / (scale * rival[cell]))));
}

function describesPeak(fit: RangeFit, { start }: SpectrumPeak): boolean {
  const { shape, cells, expected, from, to } = fit;
  const [at, peak, entries] = [foldedLandau(shape), peakOf(shape), sum(expected)];
  const mayBeThreshold = from === start && missesBins(fit);
  const rises = peak > from && at(from).density < MAX_FIRST_HEIGHT * at(peak).density && !mayBeThreshold;
  const isResolved = fullWidthOf(shape) > 1 && peak < to - 1;
  const folds = bisect(0, 20, (tried) => gainOver(fit, tried + 0.01) < gainOver(fit, tried));
  const standsOut =
    gainOver(fit, 0) > MIN_GAIN_OVER_FLAT &&
    gainOver(fit, folds) > (from === start ? MIN_GAIN_FROM_START : MIN_GAIN_OVER_FALL);
  // Running sums, because a comb misses every bin and still has the right shape.
  let excess = 0;
  const misplaced = Math.max(...cells.map(({ count }, cell) => Math.abs((excess += count - expected[cell]))));
  return rises && isResolved && standsOut && misplaced < MAX_MISPLACED_SHARE * entries + Math.sqrt(entries);
}

function fitPeak(found: SpectrumPeak): RangeFit | null {
  const { position, fullWidth, shoulder } = found;
  const lowHeight = Math.min(SPOILT_LOW_HEIGHT, LOW_HEIGHT + 4 * shoulder);
  const guess = { mpv: position - fullWidth / 10, width: fullWidth / 6, sigma: fullWidth / 4 };
  const rough = fitRange(found, guess, lowHeight);
  const fit = rough && (fitRange(found, rough.shape, lowHeight) ?? rough);
  const candidates = fit && !missesBins(fit) ? [fit] : [fitRange(found, fit?.shape ?? guess, SPOILT_LOW_HEIGHT), fit];
  return candidates.find((candidate) => candidate && describesPeak(candidate, found)) ?? null;
}

/**
 * Fits the peak of a charge spectrum, whose axis begins near zero, by the Poisson likelihood of its bins. Noise and
 * shared charge below the peak, and saturation above it, are left out. Null if the bins show no such peak.
 */
export function fitLandauGauss(axis: Axis, bins: ArrayLike<number>): LandauGauss | null {
  const found = sum(bins) < MIN_ENTRIES ? null : findSpectrumPeak(bins);
  const fit = found && fitPeak(found);
  if (!fit) return null;
  const { shape } = fit;
  const binWidth = (axis.max - axis.min) / axis.bins;
  const onAxis = (bin: number): number => axis.min + bin * binWidth;
  const chi2PerNdf = fit.chi2 / fit.ndf;
  return {
    mpv: onAxis(shape.mpv),
    mpvError: fit.mpvError * binWidth * (missesBins(fit) ? Math.sqrt(chi2PerNdf) : 1),
    width: shape.width * binWidth,
    sigma: shape.sigma * binWidth,
    peak: onAxis(peakOf(shape)),
    area: fit.area,
    chi2PerNdf,
    rangeMin: onAxis(fit.from),
    rangeMax: onAxis(fit.to),
  };
}
