import { formatNumber, formatPercent, formatRate } from '../../../common/text/format.js';
import { isNoisePerEvent, noiseText } from '../../../common/procedures/scan-noise.js';
import { quantitiesOf, valueTextOf } from '../../../common/procedures/scan-quantities.js';
import { changesAt, pointText } from '../../../common/procedures/scan-values.js';
import {
  conditionsOf,
  looksUnaligned,
  markedRun,
  type PointResult,
  reanalysisText,
  resultsOf,
  type Scan,
  type ScanListing,
  type ScanPoint,
} from '../../../common/procedures/scans.js';
import { isAboutSpeed, proposeWorkingPoint } from '../../../common/procedures/working-point.js';
import { formatCount, formatTable } from '../terminal/output.js';

const FIGURES_PER_TABLE = 2;

const byPath = ({ axes }: Scan, values: readonly unknown[]): object =>
  Object.fromEntries(axes.map(({ path }, axis) => [path, values[axis]]));

function noiseJson({
  value,
  interval,
  isUpperLimit,
  hits,
  pixels,
  exposureS,
  per,
}: NonNullable<PointResult['noise']>): object {
  const isPerEvent = per === 'event';
  return {
    ...{ hz_per_pixel: isPerEvent ? null : value, interval, is_upper_limit: isUpperLimit },
    ...{ hits, pixels, exposure_s: isPerEvent ? null : exposureS },
    ...(isPerEvent && { per_pixel_and_event: value, exposure_events: exposureS }),
  };
}

function pointJson(scan: Scan, { values, status, result, earlierRuns }: ScanPoint): object {
  const { noise, performance } = result ?? {};
  return {
    value: values.at(-1),
    run: result?.run ?? null,
    analysis: result?.reanalysis?.id ?? null,
    read_back: result?.readBacks.at(-1) ?? null,
    values: byPath(scan, values),
    read_backs: result && byPath(scan, result.readBacks),
    status: status === 'done' ? result!.runStatus : status,
    doubt: result?.doubt ?? null,
    flags: result?.flags ?? [],
    changed_settings: result?.changed ?? [],
    earlier_runs: earlierRuns,
    elapsed_s: result?.elapsedS ?? null,
    beam_s: result?.beamS ?? null,
    efficiency: result?.efficiency ?? null,
    noise: noise ? noiseJson(noise) : null,
    event_rate_hz: performance?.eventRateHz ?? null,
    latency_ms: performance?.latencyMs ?? null,
    deadline_miss_share: performance?.missedShare ?? null,
    dropped_share: performance?.droppedShare ?? null,
    figures: result?.figures ?? [],
  };
}

/** The output of `scan --json`. Scripts depend on it: add keys, change none. */
export function scanJson(scan: Scan): object {
  const { id, title, status, problem, mode, plane, axes, points } = scan;
  const { index = null, reason = null } = proposeWorkingPoint(scan) ?? {};
  return {
    ...{ scan: id, title, status, problem, mode, setup: scan.setupName, plane, axes },
    points: points.map((point) => pointJson(scan, point)),
    working_point:
      index === null ? null : { values: byPath(scan, points[index].values), run: points[index].result!.run, reason },
  };
}

const SENSOR_COLUMNS: Record<string, (result: PointResult) => string | null> = {
  Efficiency: ({ efficiency }) => efficiency && formatPercent(efficiency.value, 2),
  '68 % interval': ({ efficiency }) =>
    efficiency && efficiency.interval.map((end) => (100 * end).toFixed(2)).join(' to '),
  Tracks: ({ efficiency }) => efficiency && formatCount(efficiency.total),
};

const SPEED_COLUMNS: typeof SENSOR_COLUMNS = {
  Events: ({ performance }) => performance && formatRate(performance.eventRateHz),
  'p99, ms': ({ performance }) => (performance?.latencyMs ? formatNumber(performance.latencyMs.p99) : null),
  Late: ({ performance }) => performance && formatPercent(performance.missedShare, 2),
  Dropped: ({ performance }) => performance && formatPercent(performance.droppedShare, 2),
};

function columnsOf(scan: Scan): [string, (result: PointResult) => string | null][] {
  if (isAboutSpeed(scan)) return Object.entries(SPEED_COLUMNS);
  const noiseTitle = `Noise, ${isNoisePerEvent(scan) ? 'hits/pixel/event' : 'Hz/pixel'}`;
  return [...Object.entries(SENSOR_COLUMNS), [noiseTitle, ({ noise }) => noise && noiseText(noise)]];
}

/** A point that has just been taken. */
export function pointNote(scan: Scan, index: number, result: PointResult): string {
  const figures = columnsOf(scan).map(([title, text]) => `${title}: ${text(result) ?? 'no data'}`);
  const place = `Point ${index + 1} of ${scan.points.length}, ${pointText(scan.axes, scan.points[index].values)}`;
  const changed = result.changed?.length ? `, with ${conditionsOf(result)}` : '';
  return `${place}${changed}, run ${result.run}. ${figures.join('; ')}. ${result.doubt ?? ''}`.trim();
}

/** The measured plane's leading figures at each point; without a plane, all the pipeline's key figures. */
function figureLines(scan: Scan): string[] {
  const { plane, axes, points } = scan;
  const figures = quantitiesOf(scan).filter(({ heading, isLeading }) => heading && (isLeading || plane === null));
  // A plane's titles are long, so its figures go into several tables that fit a terminal.
  const perTable = plane === null ? figures.length : FIGURES_PER_TABLE;
  return figures.flatMap((_, first) => {
    if (first % perTable !== 0) return [];
    const some = figures.slice(first, first + perTable);
    const rows = points.map(({ values, result }) => [
      ...changesAt(axes, values).map(({ value }) => value),
      ...some.map((figure) => (result ? valueTextOf(figure, result, formatCount) : '')),
    ]);
    const titles = [...axes.map(({ path }) => path), ...some.map(({ heading }) => heading!)];
    return ['', formatTable([titles, ...rows], [])];
  });
}

function rescueLines(scan: Scan): string[] {
  if (isAboutSpeed(scan) || !resultsOf(scan).some(looksUnaligned)) return [];
  return [
    '',
    'The data need not be taken again. Re-analyse them with --align, or with --geometry alignment/N:',
    `  beamdesk reanalyze scan/${scan.id} --align`,
    `  beamdesk scans show ${scan.id} --reanalyzed`,
  ];
}

export function scanText(scan: Scan): string {
  const { id, title, status, problem, mode, plane, axes, points } = scan;
  const columns = columnsOf(scan);
  const rows = points.map(({ values, status: pointStatus, result }) => [
    ...changesAt(axes, values).map(({ value }) => value),
    String(result?.readBacks.at(-1) ?? ''),
    result ? markedRun(result).replace(/, (.*)/, ' ($1)') : pointStatus,
    ...columns.map(([, text]) => (result ? (text(result) ?? 'no data') : '')),
  ]);
  const proposal = proposeWorkingPoint(scan);
  const where = proposal && proposal.index !== null ? pointText(axes, points[proposal.index].values) : 'none';
  return [
    `Scan ${id} (${mode}, ${title}${isAboutSpeed(scan) ? '' : `, measuring ${plane}`}) is ${status}. ${problem ?? ''}`.trim(),
    ...[reanalysisText(scan)].filter(Boolean),
    '',
    formatTable([[...axes.map(({ path }) => path), 'Read back', 'Run', ...columns.map(([name]) => name)], ...rows], []),
    ...figureLines(scan),
    ...(proposal ? ['', `Proposed working point: ${where}. ${proposal.reason}`] : []),
    ...rescueLines(scan),
  ].join('\n');
}

export function scansText(scans: readonly ScanListing[]): string {
  if (scans.length === 0) return 'This campaign has no scans yet.';
  const rows = scans.map(({ id, createdAtMs, status, done, points, title }) => [
    String(id),
    new Date(createdAtMs).toISOString().slice(0, 19).replace('T', ' '),
    status,
    `${done} of ${points}`,
    title,
  ]);
  return formatTable([['Scan', 'Added (UTC)', 'Status', 'Points', 'Title'], ...rows], [1, 2, 4]);
}
