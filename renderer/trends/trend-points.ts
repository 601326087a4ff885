import type { Trend } from '../../common/alarms.js';
import type { XyPoint } from '../plots/xy-plot.js';

/** The engine samples every two seconds. */
const LONGEST_STEP_MS = 6000;

/** A line that breaks where nothing was sampled, and passes through a bucket's extremes, so that a brief trip shows. */
export function trendPoints({ atMs, mean, min, max }: Trend, bucketMs: number, scale: number): XyPoint[] {
  return atMs.flatMap((x, index): XyPoint[] => {
    const isAfterGap = x - atMs[index - 1] > Math.max(LONGEST_STEP_MS, 2.5 * bucketMs);
    const values = min[index] === max[index] ? [mean[index]] : [min[index], max[index], mean[index]];
    return [
      ...(isAfterGap ? [{ x: x - 3, y: null }] : []),
      ...values.map((value, step) => ({ x: x + step + 1 - values.length, y: scale * value })),
    ];
  });
}
