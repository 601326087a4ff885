import type { RunFigure } from '../runs/figures.js';
import { isNoisePerEvent } from './scan-noise.js';
import { conditionsOf, type PointResult, type Scan } from './scans.js';
import { type Cell, columnName, type Table } from '../text/table.js';

type Columns = Record<string, (result: PointResult) => Cell | undefined>;

const OF_RUN: Columns = {
  run: ({ run }) => run,
  run_status: ({ runStatus }) => runStatus,
  doubt: ({ doubt }) => doubt,
  ended_on: ({ endedOn }) => (endedOn === 'durationS' ? 'duration' : endedOn),
  elapsed_s: ({ elapsedS }) => elapsedS,
  beam_s: ({ beamS }) => beamS,
};

const OF_REANALYSIS: Columns = {
  analysis: ({ reanalysis }) => reanalysis?.id,
  reanalysed_with: ({ reanalysis }) => reanalysis?.description,
};

const OF_PLANE: Columns = {
  efficiency: ({ efficiency }) => efficiency?.value,
  efficiency_low: ({ efficiency }) => efficiency?.interval[0],
  efficiency_high: ({ efficiency }) => efficiency?.interval[1],
  matched: ({ efficiency }) => efficiency?.matched,
  total: ({ efficiency }) => efficiency?.total,
  accidental: ({ efficiency }) => efficiency?.accidental,
  cuts: ({ cuts }) => cuts,
};

const ofNoise = (isPerEvent: boolean): Columns => ({
  noise_hz_per_pixel: ({ noise }) => (isPerEvent ? null : noise?.value),
  noise_low: ({ noise }) => noise?.interval[0],
  noise_high: ({ noise }) => noise?.interval[1],
  noise_is_upper_limit: ({ noise }) => noise?.isUpperLimit,
  noise_hits: ({ noise }) => noise?.hits,
  noise_exposure_s: ({ noise }) => (isPerEvent ? null : noise?.exposureS),
  ...(isPerEvent && {
    noise_per_pixel_and_event: ({ noise }) => noise?.value,
    noise_exposure_events: ({ noise }) => noise?.exposureS,
  }),
});

const OF_SPEED: Columns = {
  event_rate_hz: ({ performance }) => performance?.eventRateHz,
  latency_p50_ms: ({ performance }) => performance?.latencyMs?.p50,
  latency_p99_ms: ({ performance }) => performance?.latencyMs?.p99,
  latency_max_ms: ({ performance }) => performance?.latencyMs?.max,
  deadline_miss_share: ({ performance }) => performance?.missedShare,
  dropped_share: ({ performance }) => performance?.droppedShare,
};

/** A column for each figure of the runs, and two more for the ends of its interval if it has any. */
function ofFigures({ points }: Scan): Columns {
  const columns: Columns = {};
  for (const { id, unit, interval } of points.flatMap(({ result }) => result?.figures ?? [])) {
    const find = ({ figures }: PointResult): RunFigure | undefined =>
      figures.find((figure) => figure.id === id && figure.unit === unit);
    columns[columnName(`run ${id}`, unit)] = (result) => find(result)?.value;
    if (!interval) continue;
    columns[columnName(`run ${id} low`, unit)] = (result) => find(result)?.interval?.[0];
    columns[columnName(`run ${id} high`, unit)] = (result) => find(result)?.interval?.[1];
  }
  return columns;
}

/** A row for each point, with every result. */
export function scanTable(scan: Scan): Table {
  const { axes, points, plane, mode } = scan;
  const ofSensor = plane === null ? {} : { ...OF_PLANE, ...ofNoise(isNoisePerEvent(scan)) };
  const ofReanalysis = points.some(({ result }) => result?.reanalysis) && OF_REANALYSIS;
  const columns = Object.entries({ ...OF_RUN, ...ofReanalysis, ...ofSensor, ...OF_SPEED, ...ofFigures(scan) });
  const cellOf = (value: unknown): Cell => (Array.isArray(value) ? value.join(' ') : ((value ?? null) as Cell));
  return {
    columns: [
      'point',
      ...axes.flatMap(({ path, unit }) => [columnName(path, unit), columnName(`${path} read back`, unit)]),
      'status',
      ...columns.map(([name]) => name),
      'flags',
      'mode',
      'changed_settings',
    ],
    rows: points.map(({ values, status, result }, index) => [
      index + 1,
      ...values.flatMap((value, axis) => [value, cellOf(result?.readBacks[axis])]),
      status,
      ...columns.map(([, read]) => cellOf(result && read(result))),
      cellOf(result?.flags),
      mode,
      result && conditionsOf(result),
    ]),
  };
}
