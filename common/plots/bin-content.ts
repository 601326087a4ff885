// A histogram's bins hold counts, efficiencies or means. This is all in which the plots of the three differ.
import type { HistogramView } from '../histograms/histogram-wire.js';
import { binMean, efficiencyPercent, type HistogramSpec } from '../histograms/histogram.js';
import { sum } from '../statistics/sum.js';
import { formatCount, formatEfficiency, NO_VALUE } from '../text/format.js';
import { titleOf, withUnit } from './axis-text.js';
import { type ColourMap, type Fact, type Range, rangeAbove, rangeAround, type Scale } from './figure.js';

export interface BinContent {
  /** NaN where there is nothing to divide by. */
  values: Float64Array;
  describe: (bin: number) => string;
  facts: () => Fact[];
  /** The y axis of curves with these values. */
  scale: (heights: (number | null)[], log: boolean) => Scale;
  colours: (log: boolean) => Pick<ColourMap, 'values' | 'z'>;
}

/** With room at both ends, or 0 % and 100 % would hide behind the frame and pass for empty bins. */
const EFFICIENCY_RANGE: Range = [-4, 104];
const LOG_EFFICIENCY_RANGE: Range = [1, 120];
/** Of the entries, at each end. A few bins with one stray entry each would otherwise take all the colours. */
const SHARE_BEYOND_COLOURS = 0.005;

/** The spans of an efficiency map's colours, down from 100 %. They are few, so that a live plot stands still. */
const EFFICIENCY_SPANS = [1, 2, 5, 10, 20, 50];
/** The colours reach beyond what chance does to a typical bin: so many standard deviations, and so many misses more. */
const CHANCE = { sigmas: 4, misses: 3 };

function counts({ bins, entries, spec }: HistogramView): BinContent {
  const values = Float64Array.from(bins);
  const scale = (heights: Iterable<number | null>, log: boolean): Scale => ({
    title: 'Entries per bin',
    range: rangeAbove(heights, log),
    log,
  });
  return {
    values,
    describe: (bin) => `${formatCount(bins[bin])} entries`,
    facts: () => [{ label: spec.landauGauss ? 'Entries shown' : 'Entries', value: formatCount(entries) }],
    scale,
    colours: (log) => ({ values: values.map((count) => count || NaN), z: scale(values, log) }),
  };
}

/** On a scale from zero all of a good sensor has one colour, and on too narrow a one a single miss looks like a fault. */
function efficiencyColourRange(percents: Float64Array, matched: number, totals: ArrayLike<number>): Range {
  const probed = Array.from(totals).filter(Boolean);
  const [tracks, missed] = [sum(probed) / probed.length, 1 - matched / sum(probed)];
  const byChance = missed + CHANCE.sigmas * Math.sqrt((missed * (1 - missed)) / tracks) + CHANCE.misses / tracks;
  const needed = Math.max(100 * byChance, 100 - typicalValues(percents, totals)[0]);
  return [100 - (EFFICIENCY_SPANS.find((span) => span >= needed) ?? 100), 100];
}

function efficiencies({ bins, spec }: HistogramView, totals: ArrayLike<number>): BinContent {
  const values = Float64Array.from(bins, (count, bin) => efficiencyPercent(count, totals[bin]) ?? NaN);
  const fraction = (matched: number, total: number): string => `${formatCount(matched)} / ${formatCount(total)}`;
  const title = 'Efficiency [%]';
  return {
    values,
    describe: (bin) =>
      `${formatEfficiency({ matched: bins[bin], total: totals[bin] })} (${fraction(bins[bin], totals[bin])})`,
    facts: () => {
      const [matched, total] = [bins, totals].map((all) => (spec.cumulative ? all[all.length - 1] : sum(all)));
      return [
        { label: spec.cumulative ? 'Last bin' : 'In view', value: formatEfficiency({ matched, total }) },
        { label: 'k / N', value: fraction(matched, total) },
      ];
    },
    scale: (_, log) => ({ title, range: log ? LOG_EFFICIENCY_RANGE : EFFICIENCY_RANGE, log }),
    // The logarithm of an efficiency near 100 % shows nothing; that of what is missing does.
    colours: (log) =>
      log
        ? { values: values.map((percent) => 100 - percent), z: { title: 'Inefficiency [%]', range: [0.1, 100], log } }
        : { values, z: { title, range: efficiencyColourRange(values, sum(bins), totals), log } },
  };
}

/** The values of the bins that hold nearly all entries. */
export function typicalValues(values: Float64Array, entries: ArrayLike<number>): number[] {
  const bins = [...values.keys()].filter((bin) => !Number.isNaN(values[bin])).sort((a, b) => values[a] - values[b]);
  const total = sum(bins.map((bin) => entries[bin]));
  let upTo = 0;
  return bins.flatMap((bin) => {
    upTo += entries[bin];
    return Math.min(upTo, total - upTo + entries[bin]) > SHARE_BEYOND_COLOURS * total ? values[bin] : [];
  });
}

function means(
  { bins }: HistogramView,
  entries: ArrayLike<number>,
  of: NonNullable<HistogramSpec['mean']>,
): BinContent {
  const values = Float64Array.from(bins, (summed, bin) => binMean(summed, entries[bin]) ?? NaN);
  const scale = (heights: (number | null)[], wantsLog: boolean, margin: number): Scale => {
    const known = heights.filter((height) => height !== null);
    // A log scale would hide the means that are not positive.
    const log = wantsLog && known.every((height) => height > 0);
    return { title: titleOf(of), range: rangeAround(known, log, margin), log };
  };
  return {
    values,
    describe: (bin) =>
      entries[bin] > 0 ? `${withUnit(values[bin], of, 4)} (mean of ${formatCount(entries[bin])})` : 'no data',
    facts: () => {
      const total = sum(entries);
      return [
        { label: 'Entries in view', value: formatCount(total) },
        { label: 'Mean', value: total > 0 ? withUnit(sum(bins) / total, of, 4) : NO_VALUE },
      ];
    },
    scale: (heights, log) => scale(heights, log, 0.08),
    colours: (log) => ({ values, z: scale(typicalValues(values, entries), log, 0) }),
  };
}

export function binContent(view: HistogramView): BinContent {
  const { denominator, spec } = view;
  if (!denominator) return counts(view);
  return spec.mean ? means(view, denominator, spec.mean) : efficiencies(view, denominator);
}
