import type { ReactNode } from 'react';
import { type CoprocessorStatus, MAX_BATCH_EVENTS } from '../../common/api/coprocessor.js';
import { EmptyState } from '../components/empty-state.js';
import { Notice } from '../components/notice.js';
import { Page } from '../components/page.js';
import { api } from '../engine/api.js';
import { usePolled } from '../engine/polled.js';
import { type XyAxis, XyPlot } from '../plots/xy-plot.js';
import { ClientTable, PipelineTable, WorkerTable } from './coprocessor-tables.js';
import { allQueues, clientTotals, pipelineTotals } from './totals.js';

const PERIOD_MS = 1000;
const X: XyAxis = {
  title: 'Events in the batch, rounded up to a power of 2',
  log: true,
  range: [0.7, 1.4 * MAX_BATCH_EVENTS],
};
const Y: XyAxis = { title: 'Batches' };

function Troubles({ status }: { status: CoprocessorStatus }): ReactNode {
  const { nats } = status;
  const losses = new Set(allQueues(status).flatMap(({ gpuLoss }) => gpuLoss ?? []));
  return (
    <>
      {nats && !nats.isConnected && (
        <Notice tone="error" title={`The NATS server ${nats.url} cannot be reached.`}>
          Requests are refused until it is back.
        </Notice>
      )}
      {nats?.isConnected && nats.workers.every(({ isLost }) => isLost) && (
        <Notice tone="error" title="No worker is running, so requests are refused.">
          Start one: <code>beamdesk worker --nats {nats.url}</code>
        </Notice>
      )}
      {[...losses].map((loss) => (
        <Notice key={loss} tone="warning" title="A GPU was lost, and the CPU has taken over.">
          {loss}
        </Notice>
      ))}
    </>
  );
}

function Service({ status }: { status: CoprocessorStatus }): ReactNode {
  const totals = pipelineTotals(allQueues(status));
  const series = totals.map(({ pipeline, batchSizes }) => ({
    label: pipeline,
    points: batchSizes.map((batches, bin) => ({ x: 2 ** bin, y: batches })),
  }));
  return (
    <>
      <Troubles status={status} />
      {status.nats && status.nats.workers.length > 0 && <WorkerTable nats={status.nats} />}
      {totals.length > 0 && (
        <div className="columns">
          <PipelineTable totals={totals} />
          <XyPlot title="Batch sizes" x={X} y={Y} series={series} />
        </div>
      )}
      {clientTotals(status).length > 0 ? (
        <ClientTable status={status} />
      ) : (
        <EmptyState title="No program has sent an event">
          <p>
            Programs post an event to <code>/coprocessor</code> and get its result back. See docs/coprocessor.md.
          </p>
        </EmptyState>
      )}
    </>
  );
}

export function CoprocessorView(): ReactNode {
  const { data } = usePolled(['coprocessor'], () => api.coprocessor.status.query(), PERIOD_MS);
  return (
    <Page title="Coprocessor" subtitle={data && (data.nats ? 'Computed by workers' : 'Computed on this machine')}>
      {data && <Service status={data} />}
    </Page>
  );
}
