import { describeBackend, gpuApiOf } from '../../../common/trigger/backend-names.js';
import type { BackendIdentity } from '../../../common/trigger/trigger.js';
import type { Backend } from '../../dataplane/backends/backend.js';
import { isGpuProblem } from '../../dataplane/backends/gpu/problems.js';
import { GPU_OPENERS, openBackend } from '../../dataplane/backends/open-backend.js';

/** Back ends differ at a cut's edge, so only the same kind repeats a result exactly. Failing that, it is the CPU. */
export async function openBackendLike(stored: BackendIdentity | undefined): Promise<Backend> {
  const api = stored && gpuApiOf(stored);
  const gpu = api && (await GPU_OPENERS[api](stored.software));
  return gpu && !isGpuProblem(gpu) ? gpu : openBackend('cpu');
}

export function reasonForDifference(stored: BackendIdentity | undefined, used: BackendIdentity): string {
  const others = 'left out data or was stopped early, or its files or Beamdesk have changed since';
  const isAlike = stored?.kind === used.kind && (used.kind === 'cpu' || stored.adapter === used.adapter);
  if (!stored || isAlike) return `That result ${others}.`;
  const backends = `That result is from ${describeBackend(stored)} and the table from ${describeBackend(used)}`;
  return `${backends}, which can differ at the edge of a cut. A larger difference means that it ${others}.`;
}
