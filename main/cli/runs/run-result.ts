import type { AcquisitionStatus } from '../../../common/runs/acquisition.js';
import { formatPercent, formatNumber, formatQuantity } from '../../../common/text/format.js';
import type { RunRow, Quantity, QuantityValue } from '../../../common/review/review.js';
import { SIMULATED_LABEL } from '../../../common/runs/run-labels.js';
import type { RunListing, RunRecord } from '../../../common/runs/runs.js';
import { analysedShare, fullCount } from '../../../common/runs/sampling.js';
import type { TriggerStatus } from '../../../common/trigger/trigger.js';
import { figureTable } from '../terminal/figure-table.js';
import { formatCount, formatTable } from '../terminal/output.js';
import { summaryJson, triggerJson } from '../review/analysis-json.js';
import { backendLines } from '../terminal/backend-output.js';

const isoTime = (atMs: number | null): string | null => (atMs === null ? null : new Date(atMs).toISOString());
const countText = (count: number | null): string => (count === null ? 'no data' : formatCount(count));

/** An entry of `runs --json`. Scripts depend on it: add keys, change none. */
export function runListingJson(listing: RunListing): object {
  const { run, status, files, mode, problem, flags, bytes, packets, events, tracks } = listing;
  return {
    run,
    status,
    files,
    mode,
    setup: listing.setupName,
    setup_version: listing.setupVersion,
    started_at: isoTime(listing.startedAtMs),
    ended_at: isoTime(listing.endedAtMs),
    end_reason: listing.endReason,
    problem,
    flags,
    bytes,
    packets,
    lost_packets: listing.lostPackets,
    events,
    tracks,
  };
}

/** The output of `run --json`. */
export function runJson(record: RunRecord): object {
  const { acquisition, runEvents } = record;
  return {
    ...runListingJson(record),
    elapsed_s: acquisition?.elapsedS ?? null,
    analysed_share: acquisition && analysedShare(acquisition),
    sources: acquisition?.sources.map(({ otherRun, ...source }) => ({ ...source, other_run: otherRun })) ?? [],
    run_events: runEvents.map(({ atMs, ...event }) => ({ ...event, at: isoTime(atMs) })),
    ...triggerJson(acquisition?.trigger ?? null),
    figures: acquisition?.figures ?? [],
    ...summaryJson(acquisition?.summary ?? null),
    tracks: record.tracks ?? 0,
  };
}

function sampleLines(acquisition: AcquisitionStatus): string[] {
  const share = analysedShare(acquisition);
  if (share === 1) return [];
  const events = fullCount(acquisition, 'events');
  const received = events
    ? ` ${events.isEstimate ? 'About ' : ''}${formatCount(events.count)} events were received.`
    : '';
  const remedy = acquisition.recording.isOff ? '' : ` "beamdesk reanalyze ${acquisition.run}" gives the full numbers.`;
  return [`These results are of a sample: only ${formatPercent(share)} of the data were analysed.${received}${remedy}`];
}

function latencyLines({ latency: { total }, events, deadlineMisses, deadlineMs }: TriggerStatus): string[] {
  if (total.count === 0) return [];
  const [median, tail] = [total.p50Ms, total.p999Ms].map((timeMs) => formatQuantity(timeMs, 'ms'));
  return [
    `Latency inside the engine: median ${median}, 99.9 % within ${tail}.`,
    `${formatCount(deadlineMisses)} of ${formatCount(events)} events missed the deadline of ${deadlineMs} ms.`,
  ];
}

export function runText({ run, status, mode, setupName, tracks, files, problem, acquisition }: RunRecord): string {
  const figures = acquisition && !acquisition.summary ? acquisition.figures : [];
  const sources = acquisition?.sources ?? [];
  // Only a telescope's receivers count hits. A column of zeros would make other sources look dead.
  const hasHits = figures.length === 0 || sources.some(({ hits }) => hits > 0);
  const rows = sources.map(({ source, sent, recorded, lost, unrecorded, hits }) => [
    source,
    ...[sent, recorded, lost, unrecorded, ...(hasHits ? [hits] : [])].map(countText),
  ]);
  return [
    `Run ${run} (${mode}, ${setupName}) is ${status}.${problem ? ` ${problem}` : ''}`,
    `${figures.length > 0 || acquisition?.summary?.isTrackless ? 'Taken' : `Tracks: ${countText(tracks)}`} in ${acquisition?.elapsedS.toFixed(1) ?? 0} s. Files: ${files.join(', ') || 'none'}`,
    ...backendLines(acquisition?.trigger?.backend),
    ...(figures.length > 0 && acquisition?.trigger ? latencyLines(acquisition.trigger) : []),
    ...(acquisition ? sampleLines(acquisition) : []),
    '',
    formatTable([['Source', 'Packets sent', 'Recorded', 'Lost', 'Unrecorded', ...(hasHits ? ['Hits'] : [])], ...rows]),
    ...(figures.length > 0 ? ['', figureTable(figures)] : []),
  ].join('\n');
}

function valueText(value: QuantityValue, { unit }: Quantity): string {
  if (typeof value !== 'number') return value ?? 'no data';
  return unit === '' && Number.isInteger(value) ? formatCount(value) : formatNumber(value, 4);
}

/** `quantities` are those of the rows' `values`. */
export function runsText(runs: readonly RunRow[], quantities: readonly Quantity[]): string {
  const rows = runs.map(({ run, startedAtMs, endedAtMs, status, mode, setupName, values, bytes, flags, tag }) => [
    String(run),
    new Date(startedAtMs).toISOString().slice(0, 19).replace('T', ' '),
    endedAtMs === null ? '' : ((endedAtMs - startedAtMs) / 1000).toFixed(1),
    status,
    mode === 'LIVE' ? setupName : `${setupName} ${SIMULATED_LABEL}`,
    ...quantities.map((quantity, column) => valueText(values[column], quantity)),
    bytes === null ? '' : (bytes / 1e6).toFixed(1),
    tag ?? '',
    flags.join(', '),
  ]);
  const titles = quantities.map(({ title, unit }) => (unit ? `${title} [${unit}]` : title));
  return formatTable(
    [['Run', 'Started (UTC)', 'Seconds', 'Status', 'Setup', ...titles, 'MB', 'Tag', 'Flags'], ...rows],
    [1, 3, 4, 6 + titles.length, 7 + titles.length],
  );
}
