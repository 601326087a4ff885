import type { HistogramSet } from '../../../../common/histograms/histogram.js';
import { binWidth, clippedMoments } from '../../../../common/histograms/map-columns.js';
import type { DutResults, DutSummary } from '../../../../common/planes/dut-summary.js';
import { timePeak } from '../../../../common/telescope/time-peak.js';
import { formatNumber, formatPercent } from '../../../../common/text/format.js';
import { TICKS_PER_NS } from '../layout.js';
import type { TelescopeModel } from '../model.js';
import { idOf } from './histograms.js';
import { distantShareOf, isNarrowerThanBins, statedReferenceNs } from './timing.js';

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
  // A tracking plane is on most tracks anyway, and so confirms nothing.
  if (model.duts.some(({ layer }) => layer === model.requiredLayer)) return [];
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

function referenceHint(model: TelescopeModel, plane: string, { timing }: DutResults): string[] {
  const statedNs = statedReferenceNs(model, plane);
  if (statedNs === undefined || timing?.referenceNs !== null) return [];
  const { name } = model.layers[model.requiredLayer].plane;
  return [
    `${name} states a time_resolution of ${statedNs} ns, more than ${plane}'s residuals allow, so nothing is taken out for it. State the true one.`,
  ];
}

/** How late a poorly matched DUT's hits come, if the time window loses most of them. */
function delayBeyondWindowNs(
  model: TelescopeModel,
  histograms: HistogramSet,
  plane: string,
  { matched, total }: Counts,
): number | null {
  const { spec, bins } = histograms.get(`time-correlation/${plane}`);
  const peak = spec.hidden || 2 * matched >= total ? undefined : timePeak(spec.x, bins);
  return peak && Math.abs(peak.meanNs) > model.cuts.windowTicks / TICKS_PER_NS ? peak.meanNs : null;
}

export function hintsOf(
  model: TelescopeModel,
  histograms: HistogramSet,
  plane: string,
  results: DutResults,
): Pick<DutSummary, 'looksOutOfTime' | 'missesTimeWindow' | 'hints'> {
  const delayNs = delayBeyondWindowNs(model, histograms, plane, results);
  if (delayNs !== null) {
    const found = `${plane}'s hits come ${formatNumber(Math.abs(delayNs))} ns ${delayNs > 0 ? 'after' : 'before'} the telescope's, outside the time window`;
    const hint = `${found}, so its results are wrong. Add ${Math.round(-delayNs)} ns to its time_offset.`;
    return { looksOutOfTime: true, missesTimeWindow: true, hints: [hint] };
  }
  const outOfTime = outOfTimeHint(model, histograms, plane, results);
  const hints = [...outOfTime, ...timeRangeHint(histograms, plane, results), ...referenceHint(model, plane, results)];
  return { looksOutOfTime: outOfTime.length > 0, missesTimeWindow: false, hints };
}
