import { availableParallelism } from 'node:os';
import { InputError } from '../../../common/text/errors.js';
import type { BackendChoice, GpuApi, TriggerSettings } from '../../../common/trigger/trigger.js';
import type { Backend } from './backend.js';
import { CpuBackend } from './cpu-backend.js';
import { openGpu } from './gpu/device.js';
import { GpuBackend } from './gpu/gpu-backend.js';
import { type GpuProblem, isGpuProblem, problemsText } from './gpu/problems.js';
import { PooledBackend } from './pool/pooled-backend.js';
import { openVulkan } from './vulkan/open-vulkan.js';

/** Receiving, recording, event building and the console need these. */
const RESERVED_CORES = 2;
/** Each holds its own histograms. */
const MAX_DEFAULT_CPU_WORKERS = 3;

async function openWebGpu(allowSoftware: boolean): Promise<Backend | GpuProblem> {
  const gpu = await openGpu(allowSoftware);
  return isGpuProblem(gpu) ? gpu : new GpuBackend(gpu);
}

/** Each gives its back end, or why it cannot. */
export const GPU_OPENERS: Record<GpuApi, (allowSoftware: boolean) => Promise<Backend | GpuProblem>> = {
  webgpu: openWebGpu,
  vulkan: openVulkan,
};

/**
 * `auto` takes a hardware GPU, else the CPU. `gpu` also takes a software driver, and never the CPU. Both try WebGPU
 * before Vulkan, unless latency is to be low. `vulkan` is like `gpu`, without WebGPU.
 */
export async function openBackend(choice: BackendChoice, isLowLatency = false): Promise<Backend> {
  if (choice === 'cpu') return explained(new CpuBackend(), 'The back end "cpu" was asked for');
  const apis: GpuApi[] = choice === 'vulkan' ? ['vulkan'] : isLowLatency ? ['vulkan', 'webgpu'] : ['webgpu', 'vulkan'];
  const problems = new Map<GpuApi, GpuProblem>();
  for (const allowSoftware of choice === 'auto' ? [false] : [false, true]) {
    for (const api of apis) {
      const opened = await GPU_OPENERS[api](allowSoftware);
      if (!isGpuProblem(opened)) return explained(opened, problemsText(problems));
      problems.set(api, opened);
    }
  }
  if (choice === 'auto') return explained(new CpuBackend(), problemsText(problems));
  // Where Vulkan runs, its remedy is the one that gives a GPU.
  const { remedy } = problems.get(process.platform === 'linux' ? 'vulkan' : apis[0])!;
  throw new InputError(
    `back end "${choice}"`,
    `Beamdesk finds no adapter to use. ${problemsText(problems)}`,
    `${remedy}. Or choose the back end "auto", which takes what there is`,
  );
}

function explained(backend: Backend, reason: string): Backend {
  if (reason !== '') backend.identity.fallbackReason = `${reason}.`;
  return backend;
}

export type ThreadSettings = Pick<TriggerSettings, 'workers' | 'lowLatency'>;

function defaultWorkers({ identity }: Backend): number {
  if (identity.kind === 'gpu') return 0;
  return Math.min(MAX_DEFAULT_CPU_WORKERS, Math.max(0, availableParallelism() - RESERVED_CORES));
}

/** Like `openBackend`, but on as many threads of its own as the settings ask for or this computer has room for. */
export async function openThreadedBackend(
  choice: BackendChoice,
  { workers, lowLatency }: ThreadSettings,
): Promise<Backend> {
  const backend = await openBackend(choice, lowLatency);
  const count = workers ?? defaultWorkers(backend);
  if (count === 0) return backend;
  backend.dispose();
  return new PooledBackend(backend.identity, count);
}
