import type { AnalysisRequest } from '../../common/review/analysis.js';
import type { Backend } from '../dataplane/backends/backend.js';
import { openThreadedBackend } from '../dataplane/backends/open-backend.js';

/** The workers of the request's NATS server, else a back end of this machine. */
export async function openAnalysisBackend({ backend, trigger, natsUrl }: AnalysisRequest): Promise<Backend> {
  if (natsUrl === undefined) return openThreadedBackend(backend, trigger);
  const { QueueBackend } = await import('./coprocessor/replay/queue-backend.js');
  return QueueBackend.open(natsUrl);
}
