import type { BackendIdentity } from '../../../../common/trigger/trigger.js';
import { readableAdapterName } from './adapter-name.js';
import { findAdapter } from './adapter.js';
import { probeDrivers, switchToSwiftShader } from './vulkan-drivers.js';

export interface GpuHandle {
  /** Dawn shuts down when this is collected, so it travels with the device. */
  instance: GPU;
  device: GPUDevice;
  identity: BackendIdentity;
  /** How many lanes run in step. Where the driver chooses, the most that it may take. */
  subgroupWidth: number;
}

const USUAL_SUBGROUP_WIDTH = 32;

/** A hardware GPU; failing that, if allowed, a software Vulkan driver; else undefined. */
export async function openGpu(allowSoftware: boolean): Promise<GpuHandle | undefined> {
  const probe = await probeDrivers();
  const isWorthOpening = !probe || probe.adapter === 'hardware' || (allowSoftware && probe.adapter === 'software');
  const found = isWorthOpening ? await openDefaultAdapter(allowSoftware) : undefined;
  if (found || !allowSoftware) return found;
  return switchToSwiftShader() ? openDefaultAdapter(true) : undefined;
}

async function openDefaultAdapter(allowSoftware: boolean): Promise<GpuHandle | undefined> {
  const found = await findAdapter().catch(() => undefined);
  if (!found || (found.software && !allowSoftware)) return undefined;
  const { instance, adapter, software } = found;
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
