import { existsSync, realpathSync } from 'node:fs';
import { constants } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { messageOf } from '../../../../common/text/errors.js';
import type { BackendIdentity } from '../../../../common/runs/trigger.js';
import { readableAdapterName } from './adapter-name.js';

export interface GpuHandle {
  /** Dawn shuts down when this is collected, so it travels with the device. */
  instance: GPU;
  device: GPUDevice;
  identity: BackendIdentity;
  /** How many lanes run in step. Where the driver chooses, the most that it may take. */
  subgroupWidth: number;
}

const SOFTWARE_DRIVER = /swiftshader|llvmpipe|lavapipe|basic render|software/i;
/** Dawn otherwise rounds them to 65 µs, as browsers must. */
const PRECISE_TIMESTAMPS = 'disable-dawn-features=timestamp_quantization';
const USUAL_SUBGROUP_WIDTH = 32;

/** A hardware GPU; failing that, if allowed, a software Vulkan driver; else undefined. */
export async function openGpu(allowSoftware: boolean): Promise<GpuHandle | undefined> {
  const found = lacksVulkanLoader() ? undefined : await openDefaultAdapter(allowSoftware);
  if (found || !allowSoftware) return found;
  const manifest = findSwiftShader();
  if (manifest === undefined) return undefined;
  // The Vulkan loader reads the process's environment: a worker that gets here must be started with SHARE_ENV.
  process.env.VK_ICD_FILENAMES = manifest;
  preload(join(dirname(manifest), 'libvulkan.so.1'));
  return openDefaultAdapter(true);
}

async function openDefaultAdapter(allowSoftware: boolean): Promise<GpuHandle | undefined> {
  // Loaded late, so that a machine on which Dawn cannot load still has the CPU back end.
  const dawn = await import('webgpu').catch(() => undefined);
  if (!dawn) return undefined;
  Object.assign(globalThis, dawn.globals);
  const instance = dawn.create([PRECISE_TIMESTAMPS]);
  const adapter = await instance.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) return undefined;
  const { vendor, architecture, device: model, description, isFallbackAdapter } = adapter.info;
  const software = isFallbackAdapter || SOFTWARE_DRIVER.test(`${vendor} ${architecture} ${model} ${description}`);
  if (software && !allowSoftware) return undefined;
  const { maxBufferSize, maxStorageBufferBindingSize, maxComputeWorkgroupStorageSize } = adapter.limits;
  const device = await adapter.requestDevice({
    requiredFeatures: adapter.features.has('timestamp-query') ? ['timestamp-query'] : [],
    requiredLimits: { maxBufferSize, maxStorageBufferBindingSize, maxComputeWorkgroupStorageSize },
  });
  const name = model ? readableAdapterName(model) : description || vendor;
  // A software driver's width matters to no one, and tests should run the kernels as most GPUs do.
  const subgroupWidth =
    (!software && adapter.features.has('subgroups') && adapter.info.subgroupMaxSize) || USUAL_SUBGROUP_WIDTH;
  return { instance, device, subgroupWidth, identity: { kind: 'gpu', adapter: name, software } };
}

/** Asked on such a machine, Dawn would only complain on standard error. In any doubt it is asked. */
function lacksVulkanLoader(): boolean {
  if (process.platform !== 'linux') return false;
  try {
    process.dlopen({ exports: {} }, 'libvulkan.so.1');
    return false;
  } catch (error) {
    return /^libvulkan\.so\.1: .*No such file/.test(messageOf(error));
  }
}

/** Where the system has no Vulkan loader, Dawn finds Chromium's by name once it is in the process. */
function preload(library: string): void {
  const RTLD_NODELETE = 0x1000;
  try {
    process.dlopen({ exports: {} }, library, constants.dlopen.RTLD_LAZY | RTLD_NODELETE);
  } catch {
    // Node always objects that it is no addon; the flag keeps it loaded regardless.
  }
}

/** Chromium ships SwiftShader beside its binary; Debian's launcher script lies apart from both. */
function findSwiftShader(): string | undefined {
  const onPath = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)));
  return [process.env.BEAMDESK_CHROMIUM ?? '', ...onPath]
    .filter((path) => existsSync(path))
    .map((path) => dirname(realpathSync(path)))
    .flatMap((folder) => [folder, join(folder, '../lib/chromium'), join(folder, '../lib64/chromium-browser')])
    .map((folder) => join(folder, 'vk_swiftshader_icd.json'))
    .find((path) => existsSync(path));
}
