import { type Axis, binCentre } from '../histograms/histogram.js';

const MIN_SIGNAL = 50;
const MIN_SIGMAS = 7;
const REACH_RMS = 3;

export interface TimePeak {
  meanNs: number;
  rmsNs: number;
  /** Chance pairs in one bin. */
  background: number;
  /** Of the pairs above the background, the share that a window of this half width around zero leaves out. */
  cutShare: (windowNs: number) => number;
}

/** The peak over a flat background. Clocks are coarse and time walk has a tail, so it assumes no shape. */
export function timePeak(axis: Axis, bins: ArrayLike<number>): TimePeak | undefined {
  const points = Array.from(bins, (count, bin) => ({ timeNs: binCentre(axis, bin), count }));
  const highest = points.reduce((best, point) => (point.count > best.count ? point : best), points[0]);
  const sum = (some: typeof points, termOf: (point: (typeof points)[number]) => number): number =>
    some.reduce((total, point) => total + termOf(point), 0);
  // A mean, because a coarse clock leaves most bins empty.
  const far = points.filter(({ timeNs }) => Math.abs(timeNs - highest.timeNs) > (axis.max - axis.min) / 4);
  const background = sum(far, ({ count }) => count) / far.length;

  let [meanNs, rmsNs] = [highest.timeNs, (axis.max - axis.min) / 4 / REACH_RMS];
  const binNs = (axis.max - axis.min) / axis.bins;
  for (let pass = 0; pass < 4; pass++) {
    const near = points.filter(({ timeNs }) => Math.abs(timeNs - meanNs) <= REACH_RMS * Math.max(rmsNs, binNs));
    const signal = sum(near, ({ count }) => count - background);
    if (!(signal >= Math.max(MIN_SIGNAL, MIN_SIGMAS * Math.sqrt(background * near.length)))) return undefined;
    meanNs = sum(near, ({ timeNs, count }) => timeNs * (count - background)) / signal;
    rmsNs = Math.sqrt(
      Math.max(0, sum(near, ({ timeNs, count }) => (timeNs - meanNs) ** 2 * (count - background)) / signal),
    );
  }
  const whole = sum(points, ({ count }) => count - background);
  const cutShare = (windowNs: number): number => {
    const kept = sum(
      points.filter(({ timeNs }) => Math.abs(timeNs) <= windowNs),
      ({ count }) => count - background,
    );
    return Math.min(1, Math.max(0, 1 - kept / whole));
  };
  return { meanNs, rmsNs, background, cutShare };
}
