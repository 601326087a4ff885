import { InputError } from '../../common/errors.js';
import type { BackendChoice } from '../../common/trigger.js';
import type { Backend } from './backend.js';
import { CpuBackend } from './cpu-backend.js';
import { openGpu } from './gpu/device.js';
import { GpuBackend } from './gpu/gpu-backend.js';

/** `auto` takes a hardware GPU, else the CPU. `gpu` also takes a software driver, and never the CPU. */
export async function openBackend(choice: BackendChoice): Promise<Backend> {
  if (choice === 'cpu') return new CpuBackend();
  const gpu = await openGpu(choice === 'gpu');
  if (gpu) return new GpuBackend(gpu);
  if (choice === 'auto') return new CpuBackend();
  throw new InputError(
    'back end "gpu"',
    'WebGPU finds no adapter on this machine',
    'Install the Vulkan driver of your GPU (or Chromium, for its software driver), or choose the back end "cpu"',
  );
}
