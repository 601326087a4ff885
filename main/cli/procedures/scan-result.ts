import { formatNumber, formatPercent, formatRate, formatUnit } from '../../../common/text/format.js';
import { changesAt, pointText } from '../../../common/procedures/scan-values.js';
import {
  conditionsOf,
  markedRun,
  type PointResult,
  type Scan,
  type ScanListing,
  type ScanPoint,
} from '../../../common/procedures/scans.js';
import { isAboutSpeed, proposeWorkingPoint } from '../../../common/procedures/working-point.js';
import { figureText } from '../terminal/figure-table.js';
import { formatCount, formatTable } from '../terminal/output.js';

const byPath = ({ axes }: Scan, values: readonly unknown[]): object =>
  Object.fromEntries(axes.map(({ path }, axis) => [path, values[axis]]));

function pointJson(scan: Scan, { values, status, result, earlierRuns }: ScanPoint): object {
  const { noise, performance } = result ?? {};
  return {
    value: values.at(-1),
    run: result?.run ?? null,
    read_back: result?.readBacks.at(-1) ?? null,
    values: byPath(scan, values),
    read_backs: result && byPath(scan, result.readBacks),
    status: status === 'done' ? result!.runStatus : status,
    doubt: result?.doubt ?? null,
    changed_settings: result?.changed ?? [],
    earlier_runs: earlierRuns,
    elapsed_s: result?.elapsedS ?? null,
    beam_s: result?.beamS ?? null,
    efficiency: result?.efficiency ?? null,
    noise: noise
      ? {
          ...{ hz_per_pixel: noise.value, interval: noise.interval, is_upper_limit: noise.isUpperLimit },
          ...{ hits: noise.hits, pixels: noise.pixels, exposure_s: noise.exposureS },
        }
      : null,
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
  'Noise, Hz/pixel': ({ noise }) => noise && `${noise.isUpperLimit ? '< ' : ''}${formatNumber(noise.value, 2)}`,
};

const SPEED_COLUMNS: typeof SENSOR_COLUMNS = {
  Events: ({ performance }) => performance && formatRate(performance.eventRateHz),
  'p99, ms': ({ performance }) => (performance?.latencyMs ? formatNumber(performance.latencyMs.p99) : null),
  Late: ({ performance }) => performance && formatPercent(performance.missedShare, 2),
  Dropped: ({ performance }) => performance && formatPercent(performance.droppedShare, 2),
};

const columnsOf = (scan: Scan): [string, (result: PointResult) => string | null][] =>
  Object.entries(isAboutSpeed(scan) ? SPEED_COLUMNS : SENSOR_COLUMNS);

/** A point that has just been taken. */
export function pointNote(scan: Scan, index: number, result: PointResult): string {
  const figures = columnsOf(scan).map(([title, text]) => `${title}: ${text(result) ?? 'no data'}`);
  const place = `Point ${index + 1} of ${scan.points.length}, ${pointText(scan.axes, scan.points[index].values)}`;
  const changed = result.changed?.length ? `, with ${conditionsOf(result)}` : '';
  return `${place}${changed}, run ${result.run}. ${figures.join('; ')}. ${result.doubt ?? ''}`.trim();
}

/** The pipeline's key figures at each point, for a scan that measures no plane. */
function figureLines({ plane, axes, points }: Scan): string[] {
  const figures = new Map(points.flatMap(({ result }) => result?.figures ?? []).map((figure) => [figure.id, figure]));
  if (plane !== null || figures.size === 0) return [];
  const titles = [...figures.values()].map(({ title, unit }) => (unit ? `${title}, ${formatUnit(unit)}` : title));
  const rows = points.map(({ values, result }) => [
    ...changesAt(axes, values).map(({ value }) => value),
    ...[...figures.keys()].map((wanted) => {
      const figure = result?.figures.find(({ id }) => id === wanted);
      return figure ? figureText(figure) : '';
    }),
  ]);
  return ['', formatTable([[...axes.map(({ path }) => path), ...titles], ...rows], [])];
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
    '',
    formatTable([[...axes.map(({ path }) => path), 'Read back', 'Run', ...columns.map(([name]) => name)], ...rows], []),
    ...figureLines(scan),
    ...(proposal ? ['', `Proposed working point: ${where}. ${proposal.reason}`] : []),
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
