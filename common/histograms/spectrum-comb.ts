// A calibration turns whole codes into a comb of charges. With an offset, clusters of each size have a comb of their own.
import { medianOf } from '../statistics/median.js';
import { sum } from '../statistics/sum.js';

/** Charges lie about `step` apart, and one of them at `tooth`. */
export interface Comb {
  step: number;
  tooth: number;
}

/** A stored bin with entries. */
export interface Line {
  centre: number;
  width: number;
  count: number;
}

const MIN_TEETH = 3;
const MIN_TOOTH_ENTRIES = 4;
/** In widths of the stored bins. */
const MIN_STEP_BINS = 2.5;

/** From the lines of single pixels, without the far tails. Null if they are no comb. */
export function combOf(lines: Line[]): Comb | null {
  const entries = sum(lines.map(({ count }) => count));
  if (lines.length < MIN_TEETH || entries < MIN_TOOTH_ENTRIES * lines.length) return null;
  const highest = lines.reduce((best, line) => (line.count > best.count ? line : best));
  const gaps = lines.slice(1).map(({ centre }, at) => centre - lines[at].centre);
  const usual = medianOf(gaps);
  // One gap is known only to a stored bin's width.
  const step = sum(gaps) / sum(gaps.map((gap) => Math.round(gap / usual)));
  return usual > MIN_STEP_BINS * highest.width ? { step, tooth: highest.centre } : null;
}

/**
 * Bins of a whole number of steps, at least `finest` wide, from about zero to `top`. Each charge stands for all within
 * half a step of it, so those of the seeds' comb fall whole into a bin, as their codes would.
 */
export function spreadOverSteps(
  lines: Line[],
  { step, tooth }: Comb,
  finest: number,
  top: number,
): { min: number; width: number; bins: Float64Array } {
  const width = step * Math.ceil(finest / step);
  const edge = tooth - step / 2;
  const min = edge - width * Math.ceil(edge / width);
  const bins = new Float64Array(Math.ceil((top - min) / width));
  for (const { centre, width: known, count } of lines) {
    const from = Math.max(0, centre - step / 2 - min);
    const bin = Math.floor(from / width);
    const over = Math.max(0, from + step - (bin + 1) * width);
    // What is within the stored bin's own width of an edge is rounding.
    const share = over < known ? 0 : step - over < known ? 1 : over / step;
    const upper = Math.round(share * count);
    if (bin < bins.length) bins[bin] += count - upper;
    if (bin + 1 < bins.length) bins[bin + 1] += upper;
  }
  return { min, width, bins };
}
