import { figureValue } from '../../../common/runs/figures.js';
import { ANALYSED_SHARE_FIGURE } from '../../../common/runs/sampling.js';
import { formatPercent } from '../../../common/text/format.js';
import { describeBackend, gpuApiOf } from '../../../common/trigger/backend-names.js';
import type { BackendIdentity } from '../../../common/trigger/trigger.js';
import type { Backend } from '../../dataplane/backends/backend.js';
import { isGpuProblem } from '../../dataplane/backends/gpu/problems.js';
import { GPU_OPENERS, openBackend } from '../../dataplane/backends/open-backend.js';
import type { StoredResult } from '../review/stored-results.js';

/** Back ends differ at a cut's edge, so only the same kind repeats a result exactly. Failing that, it is the CPU. */
export async function openBackendLike(stored: BackendIdentity | undefined): Promise<Backend> {
  const api = stored && gpuApiOf(stored);
  const gpu = api && (await GPU_OPENERS[api](stored.software));
  return gpu && !isGpuProblem(gpu) ? gpu : openBackend('cpu');
}

export function reasonForDifference({ backend: stored, figures }: StoredResult, used: BackendIdentity): string {
  const percent = figureValue(figures, ANALYSED_SHARE_FIGURE) ?? 100;
  if (percent < 100) return `That result is of ${formatPercent(percent / 100)} of the data, and the table of all.`;
  const others = 'left out data, or that its files or Beamdesk have changed since';
  const isAlike = stored?.kind === used.kind && (used.kind === 'cpu' || stored.adapter === used.adapter);
  if (!stored || isAlike) return `This means that the stored result ${others}.`;
  const backends = `That result is from ${describeBackend(stored)} and the table from ${describeBackend(used)}`;
  return `${backends}, which can differ at the edge of a cut. A larger difference means that it ${others}.`;
}
