import type { ReactNode } from 'react';
import type { AcquisitionStatus } from '../../common/runs/acquisition.js';
import { sum } from '../../common/statistics/sum.js';
import { backendTitle } from '../../common/trigger/backend-names.js';
import type {
  LatencyStage,
  LatencySummary,
  StageAccount,
  TriggerSettings,
  TriggerStatus,
} from '../../common/trigger/trigger.js';
import { type Column, DataTable } from '../components/data-table.js';
import { FallbackReason } from '../components/fallback-reason.js';
import { Meter } from '../components/meter.js';
import { Panel } from '../components/panel.js';
import { capitalised, formatCount, formatNumber, formatPercent, NO_VALUE } from '../format.js';

const STAGES: LatencyStage[] = ['gather', 'compute', 'deliver', 'total'];

export function LatencyTable({ status }: { status: TriggerStatus }): ReactNode {
  const { latency, deadlineMs, deadlineMisses, events } = status;
  const percentile = (title: string, key: keyof LatencySummary): Column<LatencyStage> => ({
    title,
    cell: (stage) => {
      const valueMs = latency[stage][key];
      if (latency[stage].count === 0) return NO_VALUE;
      if (valueMs <= deadlineMs) return formatNumber(valueMs);
      return (
        <span className="toned" data-tone="warning" title="Over the deadline">
          ▲ {formatNumber(valueMs)}
        </span>
      );
    },
  });
  const columns: Column<LatencyStage>[] = [
    { title: 'Stage', isText: true, cell: capitalised },
    percentile('p50 [ms]', 'p50Ms'),
    percentile('p99 [ms]', 'p99Ms'),
    percentile('p99.9 [ms]', 'p999Ms'),
    percentile('Max [ms]', 'maxMs'),
    {
      title: 'p99 of deadline',
      isText: true,
      width: '22%',
      cell: (stage) => (
        <Meter
          fraction={latency[stage].p99Ms / deadlineMs}
          tone={latency[stage].p99Ms > deadlineMs ? 'warning' : 'busy'}
        />
      ),
    },
  ];
  return (
    <Panel
      title="Latency by stage"
      remark={`From an event’s first packet to its decision. Deadline ${deadlineMs} ms, missed by ${formatCount(deadlineMisses)} of ${formatCount(events)} events.`}
    >
      <DataTable columns={columns} rows={STAGES} />
    </Panel>
  );
}

interface QueueTableProps {
  status: TriggerStatus;
  settings: TriggerSettings;
  /** Undefined where there is no such check, as in an analysis. */
  shadowCheck?: AcquisitionStatus['shadowCheck'];
}

function ShadowCheck({ shadowCheck }: Pick<AcquisitionStatus, 'shadowCheck'>): ReactNode {
  if (shadowCheck === null) return <p className="remark">Shadow check: none, as the CPU is the reference.</p>;
  const { batches, disagreements } = shadowCheck;
  return (
    <p className="remark">
      Shadow check: {formatCount(batches)} GPU batches redone on the CPU,{' '}
      <span className="toned" data-tone={disagreements > 0 ? 'error' : batches > 0 ? 'good' : 'neutral'}>
        {formatCount(disagreements)} in disagreement
      </span>
      .
    </p>
  );
}

export function QueueTable({ status, settings, shadowCheck }: QueueTableProps): ReactNode {
  const { ringFill, batchesInFlight, batches, events, backend } = status;
  const meanBatch = batches > 0 ? events / batches : 0;
  const rows = [
    { name: 'Packet ring', text: formatPercent(ringFill), fraction: ringFill },
    {
      name: 'Batches in flight',
      text: `${batchesInFlight} of ${settings.batchesInFlight}`,
      fraction: batchesInFlight / settings.batchesInFlight,
    },
    {
      name: 'Events in a mean batch',
      text: `${formatCount(meanBatch)} of ${formatCount(settings.batchEvents)}`,
      fraction: meanBatch / settings.batchEvents,
    },
  ];
  const columns: Column<(typeof rows)[number]>[] = [
    { title: 'Queue', isText: true, cell: ({ name }) => name },
    { title: 'In use', cell: ({ text }) => text },
    { title: 'Of its room', isText: true, cell: ({ fraction }) => <Meter fraction={fraction} /> },
  ];
  return (
    <Panel
      title={`Back end: ${backendTitle(backend)}`}
      remark={`${formatCount(batches)} batches on ${backend.adapter}.`}
    >
      <DataTable columns={columns} rows={rows} />
      <FallbackReason backend={backend} />
      {shadowCheck !== undefined && <ShadowCheck shadowCheck={shadowCheck} />}
    </Panel>
  );
}

const droppedOf = ({ dropped }: StageAccount): number => sum(Object.values(dropped));

const ACCOUNT_COLUMNS: Column<StageAccount>[] = [
  { title: 'Stage', isText: true, width: '18%', cell: ({ stage, unit }) => `${capitalised(stage)} [${unit}]` },
  { title: 'Received', cell: ({ received }) => formatCount(received) },
  { title: '= Passed on', cell: ({ passed }) => formatCount(passed) },
  { title: '+ Waiting', cell: ({ waiting }) => formatCount(waiting) },
  {
    title: '+ Dropped',
    cell: (account) => (
      <span className={droppedOf(account) > 0 ? 'toned' : undefined} data-tone="warning">
        {formatCount(droppedOf(account))}
      </span>
    ),
  },
  {
    title: 'Dropped because',
    isText: true,
    width: '24%',
    cell: ({ dropped }) =>
      Object.entries(dropped)
        .filter(([, count]) => count > 0)
        .map(([reason, count]) => `${reason}: ${formatCount(count)}`)
        .join(', ') || NO_VALUE,
  },
  {
    title: 'Balance',
    cell: (account) => {
      const missing = account.received - account.passed - account.waiting - droppedOf(account);
      return (
        <span className="toned" data-tone={missing === 0 ? 'good' : 'error'}>
          {missing === 0 ? 'Adds up' : `Off by ${formatCount(missing)}`}
        </span>
      );
    },
  },
];

export function AccountTable({ accounts }: { accounts: StageAccount[] }): ReactNode {
  return (
    <Panel title="Loss accounts" remark="A deadline miss is not a loss: a late event is still analysed.">
      <DataTable columns={ACCOUNT_COLUMNS} rows={accounts} />
    </Panel>
  );
}
