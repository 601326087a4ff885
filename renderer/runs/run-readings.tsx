import type { ReactNode } from 'react';
import { formatCount, formatQuantity } from '../../common/text/format.js';
import { DataTable } from '../components/data-table.js';
import { Panel } from '../components/panel.js';
import { useReadings } from '../engine/readings.js';
import type { Shown } from '../engine/shown.js';

export function RunReadings({ shown }: { shown: Shown }): ReactNode {
  const readings = useReadings(shown) ?? [];
  return (
    <Panel
      title={shown.isFilling ? 'Read-backs now' : 'Read-backs at the end'}
      remark={readings.length > 0 ? 'Trends shows their course during the run.' : 'This run has none.'}
    >
      {readings.length > 0 && (
        <DataTable
          rows={readings}
          columns={[
            { title: 'Read-back', isText: true, width: '17rem', cell: ({ path }) => path },
            {
              title: 'Value',
              isText: true,
              width: '17rem',
              cell: ({ value, unit }) =>
                unit === '' && Number.isInteger(value) ? formatCount(value!) : formatQuantity(value, unit),
            },
            { title: 'Meaning', isText: true, cell: ({ title }) => <span className="remark">{title}</span> },
          ]}
        />
      )}
    </Panel>
  );
}
