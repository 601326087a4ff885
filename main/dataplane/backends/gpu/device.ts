import { messageOf } from '../../../../common/text/errors.js';
import type { BackendIdentity } from '../../../../common/trigger/trigger.js';
import { readableAdapterName } from './adapter-name.js';
import { findAdapter, type FoundAdapter } from './adapter.js';
import { dawnLoadProblem, driverFailure, type GpuProblem, isGpuProblem, NO_DRIVER } from './problems.js';
import { chooseDriver } from './vulkan-drivers.js';
import { USUAL_SUBGROUP_WIDTH } from './workgroups.js';

export interface GpuHandle {
  /** Dawn shuts down when this is collected, so it travels with the device. */
  instance: GPU;
  device: GPUDevice;
  identity: BackendIdentity;
  /** How many lanes run in step. Where the driver chooses, the most that it may take. */
  subgroupWidth: number;
}

/** A hardware GPU; failing that, if allowed, a software Vulkan driver; else why there is none. */
export async function openGpu(allowSoftware: boolean): Promise<GpuHandle | GpuProblem> {
  const found = (await chooseDriver('webgpu', allowSoftware)) ?? (await findAdapter().catch(dawnLoadProblem));
  if (found && isGpuProblem(found)) return found;
  if (!found || (found.software && !allowSoftware)) return NO_DRIVER;
  return openDevice(found).catch((error: unknown) => driverFailure(messageOf(error)));
}

async function openDevice({ instance, adapter, software }: FoundAdapter): Promise<GpuHandle> {
  const { vendor, device: model, description } = adapter.info;
  const { maxBufferSize, maxStorageBufferBindingSize, maxComputeWorkgroupStorageSize } = adapter.limits;
  const device = await adapter.requestDevice({
    requiredFeatures: adapter.features.has('timestamp-query') ? ['timestamp-query'] : [],
    requiredLimits: { maxBufferSize, maxStorageBufferBindingSize, maxComputeWorkgroupStorageSize },
  });
  const name = model ? readableAdapterName(model) : description || vendor;
  // A software driver's width matters to no one, and tests should run the kernels as most GPUs do.
  const subgroupWidth =
    (!software && adapter.features.has('subgroups') && adapter.info.subgroupMaxSize) || USUAL_SUBGROUP_WIDTH;
  return { instance, device, subgroupWidth, identity: { kind: 'gpu', api: 'webgpu', adapter: name, software } };
}
