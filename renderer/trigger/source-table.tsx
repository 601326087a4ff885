import type { ReactNode } from 'react';
import type { AcquisitionStatus, SourceAccount } from '../../common/runs/acquisition.js';
import { type Column, DataTable } from '../components/data-table.js';
import { Panel } from '../components/panel.js';
import { countText, formatCount, formatQuantity } from '../format.js';

const counted = (title: string, key: 'received' | 'recorded' | 'hits'): Column<SourceAccount> => ({
  title,
  cell: (source) => formatCount(source[key]),
});

const unwanted = (title: string, key: 'lost' | 'unrecorded' | 'duplicates' | 'otherRun'): Column<SourceAccount> => ({
  title,
  cell: (source) => (
    <span className={source[key] > 0 ? 'toned' : undefined} data-tone="warning">
      {formatCount(source[key])}
    </span>
  ),
});

const COLUMNS: Column<SourceAccount>[] = [
  { title: 'Source', isText: true, cell: ({ source }) => source },
  { title: 'Sent', cell: ({ sent }) => countText(sent) },
  counted('Received', 'received'),
  counted('Recorded', 'recorded'),
  unwanted('Lost', 'lost'),
  unwanted('Not recorded', 'unrecorded'),
  unwanted('Duplicates', 'duplicates'),
  unwanted('Of another run', 'otherRun'),
  counted('Hits', 'hits'),
];

export function SourceTable({
  acquisition: { sources, recording, malformedPackets },
}: {
  acquisition: AcquisitionStatus;
}): ReactNode {
  return (
    <Panel
      title="Packets by source"
      remark={`Sent is read from the device at the stop, and then equals recorded + lost + not recorded. Raw file: ${formatQuantity(recording.bytes, 'B')}. Malformed packets: ${formatCount(malformedPackets)}.`}
    >
      <DataTable columns={COLUMNS} rows={sources} />
    </Panel>
  );
}
