import { Button } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { AlarmRecord, LogEntry } from '../../common/alarms/alarms.js';
import { type Column, DataTable } from '../components/data-table.js';
import { Panel } from '../components/panel.js';
import { SearchInput } from '../components/search-input.js';
import { api } from '../engine/api.js';
import { usePolled } from '../engine/polled.js';
import { capitalised, formatDateTime, formatDuration, NO_VALUE } from '../format.js';

const PERIOD_MS = 2000;
const PAGE_ROWS = 100;
const MAX_ROWS = 5000;

function Level({ level }: { level: LogEntry['level'] }): ReactNode {
  return (
    <span className={level === 'info' ? 'remark' : 'toned'} data-tone={level}>
      {capitalised(level)}
    </span>
  );
}

const HISTORY_COLUMNS: Column<AlarmRecord>[] = [
  { title: 'Since', isText: true, width: '11rem', cell: ({ sinceMs }) => formatDateTime(sinceMs) },
  { title: 'Severity', isText: true, width: '5.5rem', cell: ({ severity }) => <Level level={severity} /> },
  { title: 'What', isText: true, cell: ({ what }) => what },
  { title: 'Run', width: '4rem', cell: ({ run }) => run ?? NO_VALUE },
  {
    title: 'Lasted',
    width: '6rem',
    cell: ({ sinceMs, clearedAtMs }) =>
      clearedAtMs === null ? 'holds' : formatDuration((clearedAtMs - sinceMs) / 1000),
  },
  { title: 'Acknowledged by', isText: true, width: '10rem', cell: ({ acknowledged }) => acknowledged?.by ?? NO_VALUE },
];

const LOG_COLUMNS: Column<LogEntry>[] = [
  { title: 'Time', isText: true, width: '11rem', cell: ({ atMs }) => formatDateTime(atMs) },
  { title: 'Level', isText: true, width: '5.5rem', cell: ({ level }) => <Level level={level} /> },
  { title: 'From', isText: true, width: '9rem', cell: ({ source }) => source },
  { title: 'Message', isText: true, cell: ({ text }) => text },
  { title: 'Run', width: '4rem', cell: ({ run }) => run ?? NO_VALUE },
];

/** The newest rows of a list that the engine keeps, and older ones on request. */
function Newest<Row>(props: {
  queryKey: unknown[];
  read: (limit: number) => Promise<Row[]>;
  columns: Column<Row>[];
}): ReactNode {
  const [limit, setLimit] = useState(PAGE_ROWS);
  const { data: rows, error } = usePolled([...props.queryKey, limit], () => props.read(limit), PERIOD_MS);
  if (!rows?.length) return <p className="remark">{error?.message ?? (rows ? 'Nothing to show.' : 'Loading…')}</p>;
  return (
    <>
      <DataTable columns={props.columns} rows={rows} />
      {rows.length === limit && limit < MAX_ROWS && (
        <Button size="xs" variant="default" onClick={() => setLimit(Math.min(MAX_ROWS, 4 * limit))}>
          Show older
        </Button>
      )}
    </>
  );
}

export function AlarmHistory(): ReactNode {
  return (
    <Panel title="History">
      <Newest
        queryKey={['alarm-history']}
        read={(limit) => api.alarms.history.query({ limit })}
        columns={HISTORY_COLUMNS}
      />
    </Panel>
  );
}

export function Log(): ReactNode {
  const [search, setSearch] = useState('');
  return (
    <Panel
      title="What happened, and who did it"
      tools={<SearchInput label="Search the log" value={search} onChange={setSearch} />}
    >
      <Newest
        queryKey={['log', search]}
        read={(limit) => api.log.list.query({ search, limit })}
        columns={LOG_COLUMNS}
      />
    </Panel>
  );
}
