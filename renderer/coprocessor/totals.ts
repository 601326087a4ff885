import type { ClientStatus, CoprocessorStatus, QueueStatus } from '../../common/api/coprocessor.js';
import { backendTitle } from '../../common/trigger/backend-names.js';

export interface PipelineTotal extends Pick<QueueStatus, 'pipeline' | 'events' | 'waiting' | 'batchSizes'> {
  backends: string[];
}

/** The engine's queues and those of every worker. */
export function allQueues({ queues, nats }: CoprocessorStatus): QueueStatus[] {
  return [...queues, ...(nats?.workers.flatMap((worker) => worker.queues) ?? [])];
}

export function backendName(backend: NonNullable<QueueStatus['backend']>): string {
  return `${backendTitle(backend)}: ${backend.adapter}`;
}

export function pipelineTotals(queues: readonly QueueStatus[]): PipelineTotal[] {
  return [...new Set(queues.map(({ pipeline }) => pipeline))].sort().map((pipeline) => {
    const own = queues.filter((queue) => queue.pipeline === pipeline);
    const sum = (valueOf: (queue: QueueStatus) => number): number => own.reduce((all, one) => all + valueOf(one), 0);
    return {
      pipeline,
      events: sum(({ events }) => events),
      waiting: sum(({ waiting }) => waiting),
      batchSizes: own[0].batchSizes.map((_, bin) => sum(({ batchSizes }) => batchSizes[bin])),
      backends: [...new Set(own.flatMap(({ backend }) => (backend ? backendName(backend) : [])))],
    };
  });
}

/** By name. The workers' own clients are added up over the workers. */
export function clientTotals({ clients, nats }: CoprocessorStatus): (ClientStatus & { route: string })[] {
  const overNats = new Map<string, ClientStatus>();
  for (const { clients, silentS } of nats?.workers ?? []) {
    for (const client of clients) {
      const sum = overNats.get(client.name);
      overNats.set(client.name, {
        name: client.name,
        answered: client.answered + (sum?.answered ?? 0),
        refused: client.refused + (sum?.refused ?? 0),
        waiting: client.waiting + (sum?.waiting ?? 0),
        totalTimeMs: client.totalTimeMs + (sum?.totalTimeMs ?? 0),
        idleS: Math.min(client.idleS + silentS, sum?.idleS ?? Infinity),
        lastRefusal: client.lastRefusal ?? sum?.lastRefusal ?? null,
      });
    }
  }
  return [
    ...clients.map((client) => ({ ...client, route: 'Engine' })),
    ...[...overNats.values()].map((client) => ({ ...client, route: 'NATS' })),
  ].sort((a, b) => a.route.localeCompare(b.route) || a.name.localeCompare(b.name, 'en', { numeric: true }));
}
