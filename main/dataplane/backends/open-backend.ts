import { availableParallelism } from 'node:os';
import { InputError } from '../../../common/text/errors.js';
import type { BackendChoice, GpuApi, TriggerSettings } from '../../../common/trigger/trigger.js';
import type { Backend } from './backend.js';
import { CpuBackend } from './cpu-backend.js';
import { openGpu } from './gpu/device.js';
import { GpuBackend } from './gpu/gpu-backend.js';
import { probeDrivers } from './gpu/vulkan-drivers.js';
import { PooledBackend } from './pool/pooled-backend.js';
import { openVulkan } from './vulkan/open-vulkan.js';

/** Receiving, recording, event building and the console need these. */
const RESERVED_CORES = 2;
/** Each holds its own histograms. */
const MAX_DEFAULT_CPU_WORKERS = 3;

async function openWebGpu(allowSoftware: boolean): Promise<Backend | string> {
  const gpu = await openGpu(allowSoftware);
  if (gpu) return new GpuBackend(gpu);
  const complaints = (await probeDrivers())?.complaints;
  return `WebGPU finds no adapter on this machine${complaints ? ` (${complaints})` : ''}`;
}

/** Each gives its back end, or the reason why it cannot. */
export const GPU_OPENERS: Record<GpuApi, (allowSoftware: boolean) => Promise<Backend | string>> = {
  webgpu: openWebGpu,
  vulkan: openVulkan,
};

/**
 * `auto` takes a hardware GPU, else the CPU. `gpu` also takes a software driver, and never the CPU. Both try WebGPU
 * before Vulkan, unless latency is to be low. `vulkan` is like `gpu`, without WebGPU.
 */
export async function openBackend(choice: BackendChoice, isLowLatency = false): Promise<Backend> {
  if (choice === 'cpu') return new CpuBackend();
  const apis: GpuApi[] = choice === 'vulkan' ? ['vulkan'] : isLowLatency ? ['vulkan', 'webgpu'] : ['webgpu', 'vulkan'];
  const reasons = new Map<GpuApi, string>();
  for (const allowSoftware of choice === 'auto' ? [false] : [false, true]) {
    for (const api of apis) {
      const opened = await GPU_OPENERS[api](allowSoftware);
      if (typeof opened === 'string') reasons.set(api, opened);
      else return explained(opened, api === apis[0] ? undefined : reasons.get(apis[0]));
    }
  }
  const problem = [...reasons].map(([api, reason]) => (api === 'vulkan' ? `Vulkan: ${reason}` : reason)).join('. ');
  if (choice === 'auto') return explained(new CpuBackend(), problem);
  throw new InputError(
    `back end "${choice}"`,
    problem,
    'Install the Vulkan driver of your GPU (or Chromium, for its software driver), or choose the back end "cpu"',
  );
}

function explained(backend: Backend, reason: string | undefined): Backend {
  if (reason !== undefined) backend.identity.fallbackReason = reason;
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
