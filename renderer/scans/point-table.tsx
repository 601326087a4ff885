import type { ReactNode } from 'react';
import { parameterText } from '../../common/parameters/parameter-text.js';
import { isNoisePerEvent, noiseText, noiseUnit } from '../../common/procedures/scan-noise.js';
import { type Quantity, valueTextOf } from '../../common/procedures/scan-quantities.js';
import {
  conditionsOf,
  firstConditionsOf,
  markedRun,
  type PointResult,
  type ScanDetail,
  type ScanPoint,
} from '../../common/procedures/scans.js';
import { isAboutSpeed } from '../../common/procedures/working-point.js';
import { ActionButton } from '../components/action-button.js';
import { type Column, DataTable } from '../components/data-table.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { withPower } from '../engine/power.js';
import { formatCount, formatFixed, formatNumber, formatPercent, formatRate } from '../format.js';
import { hrefTo } from '../engine/route.js';

type Results = Record<string, (result: PointResult) => string | null | undefined>;

const OF_SENSOR: Results = {
  'Efficiency, %': ({ efficiency }) => {
    const [low, high] = efficiency?.interval.map((end) => formatFixed(100 * Math.abs(end - efficiency.value), 2)) ?? [];
    return efficiency && `${formatFixed(100 * efficiency.value, 2)} +${high} −${low}`;
  },
  'Matched / tracks (by chance)': ({ efficiency }) =>
    efficiency &&
    `${formatCount(efficiency.matched)} / ${formatCount(efficiency.total)} (${formatCount(efficiency.accidental)})`,
};

const ofNoise = (isPerEvent: boolean): Results => ({
  [`Noise, ${noiseUnit(isPerEvent)}`]: ({ noise }) =>
    noise && `${noiseText(noise)} (from ${formatNumber(noise.exposureS, 2)} ${isPerEvent ? 'events' : 's'})`,
});

const OF_SPEED: Results = {
  Throughput: ({ performance }) => performance && formatRate(performance.eventRateHz),
  'Latency p50 / p99 / max, ms': ({ performance }) =>
    performance?.latencyMs &&
    Object.values(performance.latencyMs)
      .map((valueMs) => formatNumber(valueMs))
      .join(' / '),
  'Late / dropped': ({ performance }) =>
    performance && `${formatPercent(performance.missedShare, 2)} / ${formatPercent(performance.droppedShare, 2)}`,
};

/** Measured values have more digits than anybody reads. */
const rounded = (value: PointResult['readBacks'][number]): typeof value =>
  typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(5)) : value;

export function PointTable({ scan }: { scan: ScanDetail }): ReactNode {
  const { id, axes, points, current } = scan;
  const skip = useAction('Skip', (point: number, force) => api.scans.skip.mutate({ id, point, force }));
  const retake = useAction('Retake', (point: number, force) =>
    withPower(`Retaking point ${point + 1}`, (powerUp) => api.scans.retake.mutate({ id, point, force, powerUp })),
  );
  const resultOf = (index: number): PointResult | null =>
    current?.index === index ? current.soFar : points[index].result;
  const results = isAboutSpeed(scan) ? OF_SPEED : { ...OF_SENSOR, ...ofNoise(isNoisePerEvent(scan)) };
  const columns: Column<ScanPoint>[] = [
    { title: 'Point', width: '3rem', cell: (_, index) => index + 1 },
    ...axes.map(({ path, unit }, axis): Column<ScanPoint> => ({
      title: `${path} (read back)`,
      cell({ values }, index) {
        const result = resultOf(index);
        const readBack = result && (parameterText(rounded(result.readBacks[axis]), unit) || 'none');
        return `${parameterText(values[axis], unit)}${readBack ? ` (${readBack})` : ''}`;
      },
    })),
    ...Object.entries(results).map(([title, text]): Column<ScanPoint> => ({
      title,
      cell(_, index) {
        const result = resultOf(index);
        return result && (text(result) ?? 'no data');
      },
    })),
    ...(points.some(({ result }) => result?.changed?.length)
      ? [
          {
            title: 'Taken with',
            cell: ({ result }: ScanPoint) => result && (conditionsOf(result) || firstConditionsOf(scan)),
          },
        ]
      : []),
    {
      title: 'Run',
      width: '6rem',
      cell({ status, result }, index) {
        if (current?.index === index) return <b>being taken</b>;
        if (status !== 'done') return status === 'pending' && result ? 'to be retaken' : status;
        const href = hrefTo({ view: 'overview', source: `run/${result!.run}` });
        return (
          <a href={href} title={result!.doubt ?? undefined}>
            {markedRun(result!)}
          </a>
        );
      },
    },
    {
      title: 'Action',
      width: '4.8rem',
      cell({ status }, index) {
        const [label, action] = status === 'pending' ? ['Skip', skip] : ['Retake', retake];
        return (
          <ActionButton
            size="compact-xs"
            variant="default"
            aria-label={`${label} point ${index + 1}`}
            onClick={() => action.run(index)}
          >
            {label}
          </ActionButton>
        );
      },
    },
  ];
  return <DataTable columns={columns} rows={points} />;
}

export function FigureTable({ scan: { axes, points }, figures }: { scan: ScanDetail; figures: Quantity[] }): ReactNode {
  const columns: Column<ScanPoint>[] = [
    ...axes.map(({ path, unit }, axis): Column<ScanPoint> => ({
      title: path,
      cell: ({ values }) => parameterText(values[axis], unit),
    })),
    ...figures.map((figure): Column<ScanPoint> => ({
      title: figure.y.title,
      cell: ({ result }) => valueTextOf(figure, result!),
    })),
    { title: 'Run', cell: ({ result }) => markedRun(result!) },
  ];
  return <DataTable columns={columns} rows={points.filter(({ status, result }) => result && status !== 'skipped')} />;
}
