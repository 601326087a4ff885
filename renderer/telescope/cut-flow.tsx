import type { ReactNode } from 'react';
import type { TrackingSummary } from '../../common/planes/summary.js';
import { type Column, DataTable } from '../components/data-table.js';
import { Meter } from '../components/meter.js';
import { Panel } from '../components/panel.js';
import { capitalised, formatCount, formatPercent, NO_VALUE } from '../format.js';

export function CutFlow({ summary }: { summary: TrackingSummary }): ReactNode {
  const { cutFlow, showers, inGaps, analysedShare } = summary;
  const all = cutFlow[0]?.frames ?? 0;
  const columns: Column<TrackingSummary['cutFlow'][number]>[] = [
    { title: 'Step', isText: true, width: '42%', cell: ({ step }) => capitalised(step) },
    { title: 'Frames', cell: ({ frames }) => formatCount(frames) },
    { title: 'Of all', cell: ({ frames }) => (all > 0 ? formatPercent(frames / all) : NO_VALUE) },
    { title: 'Surviving', isText: true, cell: ({ frames }) => <Meter fraction={frames / all} /> },
  ];
  const gaps = inGaps?.frames ? ` Frames for which a plane's data are missing: ${formatCount(inGaps.frames)}.` : '';
  return (
    <Panel
      title={
        analysedShare === undefined ? 'Cut-flow' : `Cut-flow of a sample: ${formatPercent(analysedShare)} of the data`
      }
      remark={`Frames that survive each step. Showers too large to reconstruct: ${formatCount(showers)}.${gaps}`}
    >
      <DataTable columns={columns} rows={cutFlow} />
    </Panel>
  );
}
