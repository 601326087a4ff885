import type { ReactNode } from 'react';
import type { PlaneSummary } from '../../common/planes/summary.js';
import type { Shown } from '../engine/shown.js';
import { formatCount, formatEfficiency, formatFixed, formatNumber, NO_VALUE } from '../format.js';
import { type Column, DataTable } from '../components/data-table.js';
import { Panel } from '../components/panel.js';
import { isUnaligned, timeWindowNs } from './shown.js';

const roleOf = ({ isDut, isReference }: PlaneSummary): string => (isDut ? ' (DUT)' : isReference ? ' (reference)' : '');
const pairText = (values: number[]): string => values.map((value) => formatNumber(value)).join(' × ');

export function EfficiencyTable({ shown }: { shown: Shown }): ReactNode {
  const windowNs = timeWindowNs(shown);
  const columns: Column<PlaneSummary>[] = [
    { title: 'Plane', isText: true, cell: (plane) => plane.name + roleOf(plane) },
    { title: 'Efficiency', cell: ({ efficiency }) => <b>{formatEfficiency(efficiency)}</b> },
    {
      title: '68 % interval [%]',
      cell: ({ efficiency }) => efficiency.interval?.map((end) => formatFixed(100 * end, 2)).join(' to ') ?? NO_VALUE,
    },
    {
      title: 'Matched / tracks',
      width: '16%',
      cell: ({ efficiency }) => `${formatCount(efficiency.matched)} / ${formatCount(efficiency.total)}`,
    },
    ...(shown.summary?.planes.some(({ efficiency }) => efficiency.inGaps)
      ? [
          {
            title: 'Tracks left out in gaps',
            cell: ({ efficiency }: PlaneSummary) => formatCount(efficiency.inGaps ?? 0),
          },
        ]
      : []),
    { title: 'Accidental matches', cell: ({ efficiency }) => formatCount(efficiency.accidental) },
    { title: 'Match x × y [± µm]', cell: ({ efficiency }) => pairText(efficiency.matchUm) },
    { title: 'Edge cut x × y [µm]', cell: ({ efficiency }) => pairText(efficiency.edgeUm) },
    { title: 'Masked pixels', width: '9%', cell: (plane) => formatCount(plane.maskedPixels) },
  ];
  const timeWindow = windowNs === undefined ? '' : ` Time window ${windowNs} ns.`;
  return (
    <Panel
      title={isUnaligned(shown) ? 'Efficiency before alignment: not a result' : 'Efficiency'}
      remark={`Each plane is left out of finding and fitting its own tracks. Clopper-Pearson intervals. Accidental matches come from an off-time window and are not subtracted.${timeWindow}`}
    >
      <DataTable columns={columns} rows={shown.summary?.planes ?? []} />
    </Panel>
  );
}
