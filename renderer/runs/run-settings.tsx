import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { RunRecord } from '../../common/runs/runs.js';
import { Panel } from '../components/panel.js';
import { api } from '../engine/api.js';
import { SettingsList } from './settings-list.js';

export function RunSettings({
  record: { run, setupName, setupVersion, softwareVersion },
}: {
  record: RunRecord;
}): ReactNode {
  const { data = [] } = useQuery({
    queryKey: ['run-parameters', run],
    queryFn: () => api.runs.parameters.query({ run }),
  });
  return (
    <Panel
      title="Settings at the start"
      remark={`${setupName}, version ${setupVersion}, taken with Beamdesk ${softwareVersion}.`}
    >
      <SettingsList parameters={data} />
    </Panel>
  );
}
