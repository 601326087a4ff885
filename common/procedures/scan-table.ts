import { conditionsOf, type PointResult, type Scan } from './scans.js';
import type { Cell, Table } from '../text/table.js';

type Columns = Record<string, (result: PointResult) => Cell | undefined>;

const OF_RUN: Columns = {
  run: ({ run }) => run,
  run_status: ({ runStatus }) => runStatus,
  doubt: ({ doubt }) => doubt,
  ended_on: ({ endedOn }) => (endedOn === 'durationS' ? 'duration' : endedOn),
  elapsed_s: ({ elapsedS }) => elapsedS,
  beam_s: ({ beamS }) => beamS,
};

const OF_PLANE: Columns = {
  efficiency: ({ efficiency }) => efficiency?.value,
  efficiency_low: ({ efficiency }) => efficiency?.interval[0],
  efficiency_high: ({ efficiency }) => efficiency?.interval[1],
  matched: ({ efficiency }) => efficiency?.matched,
  total: ({ efficiency }) => efficiency?.total,
  accidental: ({ efficiency }) => efficiency?.accidental,
  cuts: ({ cuts }) => cuts,
  noise_hz_per_pixel: ({ noise }) => noise?.value,
  noise_low: ({ noise }) => noise?.interval[0],
  noise_high: ({ noise }) => noise?.interval[1],
  noise_is_upper_limit: ({ noise }) => noise?.isUpperLimit,
  noise_hits: ({ noise }) => noise?.hits,
  noise_exposure_s: ({ noise }) => noise?.exposureS,
};

const OF_SPEED: Columns = {
  event_rate_hz: ({ performance }) => performance?.eventRateHz,
  latency_p50_ms: ({ performance }) => performance?.latencyMs?.p50,
  latency_p99_ms: ({ performance }) => performance?.latencyMs?.p99,
  latency_max_ms: ({ performance }) => performance?.latencyMs?.max,
  deadline_miss_share: ({ performance }) => performance?.missedShare,
  dropped_share: ({ performance }) => performance?.droppedShare,
};

const headed = (name: string, unit: string): string => (unit ? `${name} [${unit}]` : name);

/** A row for each point, with every result. */
export function scanTable({ axes, points, plane, mode }: Scan): Table {
  const columns = Object.entries({ ...OF_RUN, ...(plane === null ? {} : OF_PLANE), ...OF_SPEED });
  const figures = new Map(points.flatMap(({ result }) => result?.figures ?? []).map(({ id, unit }) => [id, unit]));
  const cellOf = (value: unknown): Cell => (Array.isArray(value) ? value.join(' ') : ((value ?? null) as Cell));
  return {
    columns: [
      'point',
      ...axes.flatMap(({ path, unit }) => [headed(path, unit), headed(`${path} read back`, unit)]),
      'status',
      ...columns.map(([name]) => name),
      ...[...figures].map(([id, unit]) => headed(`run ${id}`, unit)),
      'mode',
      'changed_settings',
    ],
    rows: points.map(({ values, status, result }, index) => [
      index + 1,
      ...values.flatMap((value, axis) => [value, cellOf(result?.readBacks[axis])]),
      status,
      ...columns.map(([, read]) => cellOf(result && read(result))),
      ...[...figures.keys()].map((id) => cellOf(result?.figures.find((figure) => figure.id === id)?.value)),
      mode,
      result && conditionsOf(result),
    ]),
  };
}
