import { availableParallelism } from 'node:os';
import { InputError } from '../../../common/text/errors.js';
import type { BackendChoice, TriggerSettings } from '../../../common/trigger/trigger.js';
import type { Backend } from './backend.js';
import { CpuBackend } from './cpu-backend.js';
import { openGpu } from './gpu/device.js';
import { GpuBackend } from './gpu/gpu-backend.js';
import { probeDrivers } from './gpu/vulkan-drivers.js';
import { PooledBackend } from './pool/pooled-backend.js';

/** Receiving, recording, event building and the console need these. */
const RESERVED_CORES = 2;
/** Each holds its own histograms. */
const MAX_DEFAULT_CPU_WORKERS = 3;

/** `auto` takes a hardware GPU, else the CPU. `gpu` also takes a software driver, and never the CPU. */
export async function openBackend(choice: BackendChoice): Promise<Backend> {
  if (choice === 'cpu') return new CpuBackend();
  const gpu = await openGpu(choice === 'gpu');
  if (gpu) return new GpuBackend(gpu);
  if (choice === 'auto') return new CpuBackend();
  const complaints = (await probeDrivers())?.complaints;
  throw new InputError(
    'back end "gpu"',
    `WebGPU finds no adapter on this machine${complaints ? ` (${complaints})` : ''}`,
    'Install the Vulkan driver of your GPU (or Chromium, for its software driver), or choose the back end "cpu"',
  );
}

export type ThreadSettings = Pick<TriggerSettings, 'workers' | 'lowLatency'>;

function defaultWorkers({ identity }: Backend, lowLatency: boolean): number {
  if (identity.kind === 'gpu') return lowLatency && !identity.software ? 2 : 0;
  return Math.min(MAX_DEFAULT_CPU_WORKERS, Math.max(0, availableParallelism() - RESERVED_CORES));
}

/** Like `openBackend`, but on as many threads of its own as the settings ask for or this computer has room for. */
export async function openThreadedBackend(
  choice: BackendChoice,
  { workers, lowLatency }: ThreadSettings,
): Promise<Backend> {
  const backend = await openBackend(choice);
  const count = workers ?? defaultWorkers(backend, lowLatency);
  if (count === 0) return backend;
  backend.dispose();
  return new PooledBackend(backend.identity, { workers: count, isLowLatency: lowLatency });
}
