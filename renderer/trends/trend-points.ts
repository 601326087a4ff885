import type { Trend } from '../../common/alarms/alarms.js';
import type { Table } from '../../common/text/table.js';
import type { XyPoint } from '../plots/xy-plot.js';

/** How often the engine samples. */
const SAMPLE_MS = 2000;
const LONGEST_STEP_MS = 3 * SAMPLE_MS;

/** A line that breaks where nothing was sampled, and passes through a bucket's extremes, so that a brief trip shows. */
export function trendPoints({ atMs, mean, min, max }: Trend, bucketMs: number, scale: number): XyPoint[] {
  return atMs.flatMap((x, index): XyPoint[] => {
    const [isAfterGap, isBeforeGap] = [index - 1, index + 1].map(
      (other) => !(Math.abs(x - atMs[other]) <= Math.max(LONGEST_STEP_MS, 2.5 * bucketMs)),
    );
    const values = min[index] === max[index] ? [mean[index]] : [min[index], max[index], mean[index]];
    return [
      ...(isAfterGap && index > 0 ? [{ x: x - 3, y: null }] : []),
      ...values.map((value, step) => ({ x: x + step + 1 - values.length, y: scale * value })),
      // A lone sample, as from one spill, would draw no line at all.
      ...(isAfterGap && isBeforeGap ? [{ x: x + Math.max(SAMPLE_MS, bucketMs), y: scale * mean[index] }] : []),
    ];
  });
}

/** The buckets as they were recorded, without the points that are added to draw them. */
export function trendTable(labels: string[], trends: Trend[], unit: string, origin: string | null): Table {
  return {
    columns: ['series', 'time', 'mean', 'min', 'max', 'unit', 'origin'],
    rows: trends.flatMap(({ atMs, mean, min, max }, series) =>
      atMs.map((timeMs, at) => [
        labels[series],
        new Date(timeMs).toISOString(),
        mean[at],
        min[at],
        max[at],
        unit,
        origin,
      ]),
    ),
  };
}
