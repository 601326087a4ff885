import type { ReactNode } from 'react';
import { parameterText } from '../../common/parameters/parameter-text.js';
import { resultColumnsOf, settingWithReadBack } from '../../common/procedures/point-columns.js';
import { type Quantity, valueTextOf } from '../../common/procedures/scan-quantities.js';
import {
  conditionsOf,
  firstConditionsOf,
  markedRun,
  type PointResult,
  type ScanDetail,
  type ScanPoint,
} from '../../common/procedures/scans.js';
import { ActionButton } from '../components/action-button.js';
import { type Column, DataTable } from '../components/data-table.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { withPower } from '../engine/power.js';
import { hrefTo } from '../engine/route.js';

export function PointTable({ scan }: { scan: ScanDetail }): ReactNode {
  const { id, axes, points, current } = scan;
  const skip = useAction('Skip', (point: number, force) => api.scans.skip.mutate({ id, point, force }));
  const retake = useAction('Retake', (point: number, force) =>
    withPower(`Retaking point ${point + 1}`, (powerUp) => api.scans.retake.mutate({ id, point, force, powerUp })),
  );
  const resultOf = (index: number): PointResult | null =>
    current?.index === index ? current.soFar : points[index].result;
  const columns: Column<ScanPoint>[] = [
    { title: 'Point', width: '3rem', cell: (_, index) => index + 1 },
    ...axes.map((axis, place): Column<ScanPoint> => ({
      title: `${axis.path} (read back)`,
      cell: (point, index) => settingWithReadBack(axis, place, point, resultOf(index)),
    })),
    ...Object.entries(resultColumnsOf(scan)).map(([title, text]): Column<ScanPoint> => ({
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
      width: points.some(({ result }) => result?.reanalysis) ? '9rem' : '6rem',
      cell({ status, result }, index) {
        if (current?.index === index) return <b>being taken</b>;
        if (status !== 'done') return status === 'pending' && result ? 'to be retaken' : status;
        const { run, reanalysis } = result!;
        const href = hrefTo({ view: 'overview', source: reanalysis ? `analysis/${reanalysis.id}` : `run/${run}` });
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
      title: figure.heading!,
      cell: ({ result }) => valueTextOf(figure, result!),
    })),
    { title: 'Run', cell: ({ result }) => markedRun(result!) },
  ];
  return <DataTable columns={columns} rows={points.filter(({ status, result }) => result && status !== 'skipped')} />;
}
