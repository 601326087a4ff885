import { GPU_API_NAMES } from '../../../common/trigger/backend-names.js';
import type { BackendIdentity, GpuApi } from '../../../common/trigger/trigger.js';
import {
  type GpuProblem,
  isGpuProblem,
  NOT_LINUX,
  problemsText,
  problemText,
} from '../../dataplane/backends/gpu/problems.js';
import { GPU_OPENERS } from '../../dataplane/backends/open-backend.js';
import { type Finding, gpuFinding, ok } from './findings.js';

/** What an API opens, and why that is no hardware GPU. */
interface Trial {
  api: GpuApi;
  identity?: BackendIdentity;
  problem?: GpuProblem;
}

async function tryApi(api: GpuApi): Promise<Trial> {
  const hardware = await GPU_OPENERS[api](false);
  const problem = isGpuProblem(hardware) ? hardware : undefined;
  const opened = problem ? await GPU_OPENERS[api](true) : hardware;
  if (isGpuProblem(opened)) return { api, problem: opened };
  opened.dispose();
  await opened.whenEnded?.();
  return { api, identity: opened.identity, problem };
}

function apiFinding({ api, identity, problem }: Trial): Finding {
  const check = GPU_API_NAMES[api];
  if (!problem) return ok(check, identity!.adapter);
  if (problem === NOT_LINUX) return ok(check, 'Not used on this system');
  const software = identity ? `. It has only the software driver ${identity.adapter}` : '';
  return { check, status: 'warning', text: problemText(problem) + software, remedy: `${problem.remedy}.` };
}

/** Whether there is a GPU at all, and then what each API finds. */
export async function gpuFindings(): Promise<Finding[]> {
  const trials = [await tryApi('webgpu'), await tryApi('vulkan')];
  const best = trials.find(({ problem }) => !problem) ?? trials.find(({ identity }) => identity);
  const problems = new Map(trials.flatMap(({ api, problem }) => (problem ? [[api, problem] as const] : [])));
  return [gpuFinding(best?.identity, problemsText(problems)), ...trials.map(apiFinding)];
}
