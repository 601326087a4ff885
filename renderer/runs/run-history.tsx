import type { ReactNode } from 'react';
import { describeRunEvent } from '../../common/runs/run-labels.js';
import type { RunRecord } from '../../common/runs/runs.js';
import { DataTable } from '../components/data-table.js';
import { Panel } from '../components/panel.js';
import { api } from '../engine/api.js';
import { capitalised, formatDateTime, formatDuration } from '../format.js';
import { NoteForm } from '../logbook/note-form.js';
import { NoteList } from '../logbook/note-list.js';
import { useQuery } from '@tanstack/react-query';
import { useCatalogue } from '../engine/run-queries.js';

/** What happened in a run: alarms, changes and the logbook's notes. */
export function RunHistory({ record: { run, startedAtMs, endedAtMs, runEvents } }: { record: RunRecord }): ReactNode {
  const { data: alarms } = useCatalogue(['alarms', run], () =>
    api.alarms.history.query({ fromMs: startedAtMs, toMs: endedAtMs ?? undefined }),
  );
  const { data: notes = [] } = useQuery({
    queryKey: ['notes', { run }],
    queryFn: () => api.logbook.list.query({ run }),
  });
  return (
    <>
      <Panel title="Alarms during the run">
        {alarms?.length === 0 && <p className="remark">None.</p>}
        {alarms && alarms.length > 0 && (
          <DataTable
            rows={alarms}
            columns={[
              { title: 'Since', isText: true, width: '11rem', cell: ({ sinceMs }) => formatDateTime(sinceMs) },
              {
                title: 'Severity',
                isText: true,
                width: '6rem',
                cell: ({ severity }) => (
                  <span className="toned" data-tone={severity}>
                    {capitalised(severity)}
                  </span>
                ),
              },
              { title: 'What', isText: true, cell: ({ what }) => what },
              {
                title: 'Lasted',
                width: '6rem',
                cell: ({ sinceMs, clearedAtMs }) =>
                  clearedAtMs === null ? 'holds' : formatDuration((clearedAtMs - sinceMs) / 1000),
              },
            ]}
          />
        )}
      </Panel>
      <Panel title="Changes during the run">
        {runEvents.length === 0 ? (
          <p className="remark">None.</p>
        ) : (
          <DataTable
            rows={runEvents}
            columns={[
              { title: 'Time', isText: true, width: '11rem', cell: ({ atMs }) => formatDateTime(atMs) },
              { title: 'What', isText: true, cell: describeRunEvent },
            ]}
          />
        )}
      </Panel>
      <NoteList notes={notes} />
      <NoteForm />
    </>
  );
}
