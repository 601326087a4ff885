import type { ReactNode } from 'react';
import type { CoprocessorStatus } from '../../common/api/coprocessor.js';
import { type Column, DataTable } from '../components/data-table.js';
import { Panel } from '../components/panel.js';
import { formatCount, formatFixed, formatQuantity, formatSpan, NO_VALUE } from '../format.js';
import { backendName, clientTotals, type PipelineTotal } from './totals.js';

type Nats = NonNullable<CoprocessorStatus['nats']>;

const toned = (tone: 'warning' | 'error', text: string): ReactNode => (
  <span className="toned" data-tone={tone}>
    {text}
  </span>
);

const batchesOf = ({ batchSizes }: PipelineTotal): number => batchSizes.reduce((sum, count) => sum + count);

const PIPELINE_COLUMNS: Column<PipelineTotal>[] = [
  { title: 'Pipeline', isText: true, cell: ({ pipeline }) => pipeline },
  { title: 'Back end', isText: true, width: '35%', cell: ({ backends }) => backends.join(', ') || 'Starting' },
  { title: 'Events', cell: ({ events }) => formatCount(events) },
  { title: 'Batches', cell: (total) => formatCount(batchesOf(total)) },
  { title: 'Mean size', cell: (total) => formatFixed(total.events > 0 ? total.events / batchesOf(total) : null, 1) },
  { title: 'Waiting', cell: ({ waiting }) => formatCount(waiting) },
];

const CLIENT_COLUMNS: Column<ReturnType<typeof clientTotals>[number]>[] = [
  { title: 'Client', isText: true, width: '16%', cell: ({ name }) => name },
  { title: 'Through', isText: true, cell: ({ route }) => route },
  { title: 'Answered', cell: ({ answered }) => formatCount(answered) },
  { title: 'Refused', cell: ({ refused }) => (refused > 0 ? toned('warning', formatCount(refused)) : '0') },
  { title: 'Unanswered', cell: ({ waiting }) => formatCount(waiting) },
  {
    title: 'Mean time',
    cell: ({ answered, totalTimeMs }) => (answered > 0 ? formatQuantity(totalTimeMs / answered / 1000, 's') : NO_VALUE),
  },
  { title: 'Idle for', cell: ({ idleS }) => formatSpan(idleS) },
  { title: 'Last refusal', isText: true, width: '32%', cell: ({ lastRefusal }) => lastRefusal ?? NO_VALUE },
];

const WORKER_COLUMNS: Column<Nats['workers'][number]>[] = [
  { title: 'Worker', isText: true, width: '28%', cell: ({ host, pid }) => `${host}, process ${pid}` },
  {
    title: 'State',
    isText: true,
    cell: ({ isLost, silentS }) => (isLost ? toned('error', `Lost ${formatSpan(silentS)} ago`) : 'Running'),
  },
  { title: 'Back end', isText: true, width: '28%', cell: ({ backend }) => backendName(backend) },
  { title: 'Version', isText: true, cell: ({ softwareVersion }) => softwareVersion },
  { title: 'Events', cell: ({ queues }) => formatCount(queues.reduce((sum, { events }) => sum + events, 0)) },
  { title: 'Work items', cell: ({ workItems }) => formatCount(workItems) },
];

export function PipelineTable({ totals }: { totals: PipelineTotal[] }): ReactNode {
  return (
    <Panel title="Pipelines" remark="A batch holds the events that arrived while the last one was computed.">
      <DataTable columns={PIPELINE_COLUMNS} rows={totals} />
    </Panel>
  );
}

export function ClientTable({ status }: { status: CoprocessorStatus }): ReactNode {
  return (
    <Panel title="Clients" remark="Time runs from a request's arrival to its answer.">
      <DataTable columns={CLIENT_COLUMNS} rows={clientTotals(status)} />
    </Panel>
  );
}

export function WorkerTable({ nats: { url, workers, resent } }: { nats: Nats }): ReactNode {
  return (
    <Panel
      title="Workers"
      remark={`On ${url}. Work items are batches of re-analyses. Requests sent again: ${formatCount(resent)}.`}
    >
      <DataTable columns={WORKER_COLUMNS} rows={workers} />
    </Panel>
  );
}
