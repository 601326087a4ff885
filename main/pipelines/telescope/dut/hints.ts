import type { HistogramSet } from '../../../../common/histograms/histogram.js';
import { binWidth, clippedMoments } from '../../../../common/histograms/map-columns.js';
import type { DutResults, DutSummary } from '../../../../common/planes/dut-summary.js';
import { formatNumber, formatPercent } from '../../../../common/text/format.js';
import type { TelescopeModel } from '../model.js';
import { idOf } from './histograms.js';
import { distantShareOf, isNarrowerThanBins } from './timing.js';

type Counts = Pick<DutResults, 'matched' | 'total'>;

/** A part of the tracks must be more efficient than the rest by so much, and by so many standard errors. */
const GAIN = { share: 0.1, sigmas: 5 };
const MIN_ENTRIES = 20;
const MAX_DISTANT_SHARE = 0.05;

const percent = ({ matched, total }: Counts): string => formatPercent(matched / total);

function standsOut(part: Counts, all: Counts): boolean {
  const rest = { matched: all.matched - part.matched, total: all.total - part.total };
  if (Math.min(part.total, rest.total) < MIN_ENTRIES) return false;
  const share = all.matched / all.total;
  const error = Math.sqrt(share * (1 - share) * (1 / part.total + 1 / rest.total));
  const gain = part.matched / part.total - rest.matched / rest.total;
  return gain > GAIN.sigmas * error && part.matched / part.total - share > GAIN.share;
}

/** A slow telescope also sees particles that a fast DUT is not read out for. */
function outOfTimeHint(model: TelescopeModel, histograms: HistogramSet, plane: string, all: Counts): string[] {
  if (model.requiredLayer >= 0) return [];
  const [matched, probes, matchedByTracks, probesByTracks] = (
    ['efficiencyByDut', 'probesByDut', 'efficiencyByTracks', 'probesByTracks'] as const
  ).map((name) => histograms.get(idOf(name, { plane })).bins);
  const cause = 'The telescope seems to see particles that are out of time for it.';
  const better = model.duts
    .map(({ layer }, at) => ({ name: model.layers[layer].plane.name, matched: matched[at], total: probes[at] }))
    .find((part) => standsOut(part, all));
  if (better) {
    const found = `${plane} reads ${percent(all)}, but ${percent(better)} for tracks that ${better.name} sees too.`;
    return [
      `${found} ${cause} If ${better.name} is the timing reference, use --require ${better.name}, or set pipeline.require.`,
    ];
  }
  const alone = { matched: matchedByTracks[0], total: probesByTracks[0] };
  if (!standsOut(alone, all)) return [];
  const found = `${plane} reads ${percent(all)}, but ${percent(alone)} in frames with a single track.`;
  return [`${found} ${cause} Give a fast plane the role "dut", and name it with --require, or in pipeline.require.`];
}

function timeRangeHint(histograms: HistogramSet, plane: string, { matched, timing }: DutResults): string[] {
  const distant = histograms.get(idOf('distantTimes', { plane }));
  const range = histograms.get(idOf('timeVsRow', { plane })).spec.y!;
  const share = distantShareOf(histograms, plane);
  if (matched < MIN_ENTRIES) return [];
  if (share > MAX_DISTANT_SHARE) {
    const { mean } = clippedMoments(distant.spec.x, distant.bins.slice(), 2);
    const found = `${formatPercent(share, 0)} of ${plane}'s time residuals lie beyond ±${range.max} ns`;
    return [
      `${found}, around ${formatNumber(mean)} ns, and are missing from its timing. Correct its time_offset, or widen time_range.`,
    ];
  }
  // Times that are all alike, as those of a trigger, fill one bin at any range.
  if (!timing?.rmsNs || timing.correctedSigmaNs !== null || !isNarrowerThanBins(histograms, plane)) return [];
  const bins = `bins of ${formatNumber(binWidth(range))} ns`;
  return [
    `${plane}'s time residuals are narrower than their ${bins}, so its time resolution cannot be measured. Set a smaller time_range.`,
  ];
}

export function hintsOf(
  model: TelescopeModel,
  histograms: HistogramSet,
  plane: string,
  results: DutResults,
): Pick<DutSummary, 'looksOutOfTime' | 'hints'> {
  const outOfTime = outOfTimeHint(model, histograms, plane, results);
  return { looksOutOfTime: outOfTime.length > 0, hints: [...outOfTime, ...timeRangeHint(histograms, plane, results)] };
}
