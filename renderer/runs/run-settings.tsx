import { TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { parameterText } from '../../common/parameters/parameter-text.js';
import type { RunRecord } from '../../common/runs/runs.js';
import { DataTable } from '../components/data-table.js';
import { Panel } from '../components/panel.js';
import { api } from '../engine/api.js';

export function RunSettings({
  record: { run, setupName, setupVersion, softwareVersion },
}: {
  record: RunRecord;
}): ReactNode {
  const { data = [] } = useQuery({
    queryKey: ['run-parameters', run],
    queryFn: () => api.runs.parameters.query({ run }),
  });
  const [filter, setFilter] = useState('');
  const wanted = filter.trim().toLowerCase();
  const rows = data.filter(({ path, description }) => `${path} ${description}`.toLowerCase().includes(wanted));
  return (
    <Panel
      title="Settings at the start"
      remark={`${setupName}, version ${setupVersion}, taken with Beamdesk ${softwareVersion}.`}
    >
      <TextInput
        type="search"
        aria-label="Filter settings"
        placeholder="Filter"
        size="xs"
        w="18rem"
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
      />
      <DataTable
        rows={rows}
        columns={[
          { title: 'Setting', isText: true, width: '17rem', cell: ({ path }) => path },
          {
            title: 'Value',
            isText: true,
            width: '17rem',
            cell: ({ value, unit }) => parameterText(value, unit).slice(0, 200) || 'not set',
          },
          { title: 'Meaning', isText: true, cell: ({ description }) => <span className="remark">{description}</span> },
        ]}
      />
    </Panel>
  );
}
