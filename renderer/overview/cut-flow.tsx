import type { ReactNode } from 'react';
import type { TelescopeSummary } from '../../common/telescope.js';
import { type Column, DataTable } from '../components/data-table.js';
import { Meter } from '../components/meter.js';
import { Panel } from '../components/panel.js';
import { capitalised, formatCount, formatPercent, NO_VALUE } from '../format.js';

export function CutFlow({ summary: { cutFlow, showers } }: { summary: TelescopeSummary }): ReactNode {
  const all = cutFlow[0]?.frames ?? 0;
  const columns: Column<TelescopeSummary['cutFlow'][number]>[] = [
    { title: 'Step', isText: true, width: '42%', cell: ({ step }) => capitalised(step) },
    { title: 'Frames', cell: ({ frames }) => formatCount(frames) },
    { title: 'Of all', cell: ({ frames }) => (all > 0 ? formatPercent(frames / all) : NO_VALUE) },
    { title: 'Surviving', isText: true, cell: ({ frames }) => <Meter fraction={frames / all} /> },
  ];
  return (
    <Panel
      title="Cut-flow"
      remark={`Frames that survive each step. Showers too large to reconstruct: ${formatCount(showers)}.`}
    >
      <DataTable columns={columns} rows={cutFlow} />
    </Panel>
  );
}
