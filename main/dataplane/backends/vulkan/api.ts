import { type Koffi, loadKoffi } from '../../../runtime/native.js';

/** Every Vulkan object, as 64-bit systems pass it. */
export type Handle = bigint;

/** The numbers of the Vulkan specification that Beamdesk uses. */
export const VK = {
  success: 0,
  notReady: 1,
  version1_1: (1 << 22) | (1 << 12),
  wholeSize: 2n ** 64n - 1n,
  deviceType: { integrated: 1, discrete: 2, cpu: 4 },
  queue: { graphics: 1, compute: 2 },
  memory: { deviceLocal: 1, hostVisible: 2, hostCoherent: 4, hostCached: 8 },
  usage: { transferSource: 1, transferDestination: 2, storage: 0x20 },
  stage: { compute: 0x800, transfer: 0x1000, bottom: 0x2000, host: 0x4000 },
  access: { shaderRead: 0x20, shaderWrite: 0x40, transferRead: 0x800, transferWrite: 0x1000, hostRead: 0x2000 },
  computeShader: 0x20,
  computeBindPoint: 1,
  storageBufferDescriptor: 7,
  resetCommandBuffer: 2,
  oneTimeSubmit: 1,
  timestampQuery: 2,
  queryResult64Bits: 1,
  hostAllocation: 0x80,
} as const;

const DEVICE_LOST = -4;
const FAILURES: Record<number, string> = {
  [-1]: 'the computer is out of memory',
  [-2]: 'the GPU is out of memory',
  [-3]: 'the driver could not be initialised',
  [-9]: 'no Vulkan driver is installed that works with this loader',
};

export class DeviceLostError extends Error {}

/** Throws if a call's result is an error. */
export function check(result: number, call: string): void {
  if (result === DEVICE_LOST) throw new DeviceLostError(`the driver reports that the device is lost (${call})`);
  if (result < 0) throw new Error(`${FAILURES[result] ?? `Vulkan error ${result}`} (${call})`);
}

/** Structures are passed as bytes, which `structures.ts` lays out. */
const SIGNATURES = {
  createInstance: 'int (void*, void*, void*)',
  destroyInstance: 'void (void*, void*)',
  enumeratePhysicalDevices: 'int (void*, void*, void*)',
  enumerateDeviceExtensionProperties: 'int (void*, void*, void*, void*)',
  getPhysicalDeviceProperties2: 'void (void*, void*)',
  getPhysicalDeviceQueueFamilyProperties: 'void (void*, void*, void*)',
  getPhysicalDeviceMemoryProperties: 'void (void*, void*)',
  createDevice: 'int (void*, void*, void*, void*)',
  destroyDevice: 'void (void*, void*)',
  getDeviceProcAddr: 'void* (void*, const char*)',
  getDeviceQueue: 'void (void*, uint32_t, uint32_t, void*)',
  createBuffer: 'int (void*, void*, void*, void*)',
  destroyBuffer: 'void (void*, void*, void*)',
  getBufferMemoryRequirements: 'void (void*, void*, void*)',
  allocateMemory: 'int (void*, void*, void*, void*)',
  freeMemory: 'void (void*, void*, void*)',
  bindBufferMemory: 'int (void*, void*, void*, uint64_t)',
  mapMemory: 'int (void*, void*, uint64_t, uint64_t, uint32_t, void*)',
  createShaderModule: 'int (void*, void*, void*, void*)',
  destroyShaderModule: 'void (void*, void*, void*)',
  createDescriptorSetLayout: 'int (void*, void*, void*, void*)',
  destroyDescriptorSetLayout: 'void (void*, void*, void*)',
  createPipelineLayout: 'int (void*, void*, void*, void*)',
  destroyPipelineLayout: 'void (void*, void*, void*)',
  createComputePipelines: 'int (void*, void*, uint32_t, void*, void*, void*)',
  destroyPipeline: 'void (void*, void*, void*)',
  createDescriptorPool: 'int (void*, void*, void*, void*)',
  destroyDescriptorPool: 'void (void*, void*, void*)',
  allocateDescriptorSets: 'int (void*, void*, void*)',
  updateDescriptorSets: 'void (void*, uint32_t, void*, uint32_t, void*)',
  createCommandPool: 'int (void*, void*, void*, void*)',
  destroyCommandPool: 'void (void*, void*, void*)',
  allocateCommandBuffers: 'int (void*, void*, void*)',
  createFence: 'int (void*, void*, void*, void*)',
  destroyFence: 'void (void*, void*, void*)',
  resetFences: 'int (void*, uint32_t, void*)',
  getFenceStatus: 'int (void*, void*)',
  createQueryPool: 'int (void*, void*, void*, void*)',
  destroyQueryPool: 'void (void*, void*, void*)',
  getQueryPoolResults: 'int (void*, void*, uint32_t, uint32_t, size_t, void*, uint64_t, uint32_t)',
  beginCommandBuffer: 'int (void*, void*)',
  endCommandBuffer: 'int (void*)',
  cmdCopyBuffer: 'void (void*, void*, void*, uint32_t, void*)',
  cmdFillBuffer: 'void (void*, void*, uint64_t, uint64_t, uint32_t)',
  cmdPipelineBarrier: 'void (void*, uint32_t, uint32_t, uint32_t, uint32_t, void*, uint32_t, void*, uint32_t, void*)',
  cmdBindPipeline: 'void (void*, int, void*)',
  cmdBindDescriptorSets: 'void (void*, int, void*, uint32_t, uint32_t, void*, uint32_t, void*)',
  cmdDispatch: 'void (void*, uint32_t, uint32_t, uint32_t)',
  cmdResetQueryPool: 'void (void*, void*, uint32_t, uint32_t)',
  cmdWriteTimestamp: 'void (void*, uint32_t, void*, uint32_t)',
  queueSubmit: 'int (void*, uint32_t, void*, void*)',
} as const;

type Argument = Handle | number | string | ArrayBufferView | null;

/** `vkCreateFence` is `createFence`. A call allocates nothing unless it is given a number beyond 31 bits. */
export type VulkanCalls = Record<keyof typeof SIGNATURES, (...values: Argument[]) => number>;

export const VULKAN_LOADER = 'libvulkan.so.1';

interface Vulkan {
  koffi: Koffi;
  vk: VulkanCalls;
  /** The C library's. Copying part of an array in JavaScript needs a view, which is garbage, or a slow loop. */
  memcpy: (to: ArrayBufferView, from: ArrayBufferView, bytes: number) => void;
}

/** koffi unloads a library that nothing refers to. */
let loaded: (Vulkan & { library: object }) | undefined;

/** Throws with the reason where Vulkan cannot be called. */
export function loadVulkan(): Vulkan {
  if (loaded) return loaded;
  if (process.platform !== 'linux') throw new Error('The Vulkan back end runs on Linux only');
  const koffi = loadKoffi();
  if (!koffi) throw new Error('The optional package koffi is not installed');
  const library = koffi.load(VULKAN_LOADER);
  const calls = Object.entries(SIGNATURES).map(([name, signature]) => [
    name,
    library.func(signature.replace(' (', ` vk${name[0].toUpperCase()}${name.slice(1)}(`)),
  ]);
  const memcpy = library.func('void memcpy(void*, void*, size_t)');
  loaded = { koffi, library, memcpy, vk: Object.fromEntries(calls) as VulkanCalls };
  return loaded;
}

/** For the calls that end with a pointer to the new object. */
export function created(call: string, make: (handle: BigUint64Array) => number): Handle {
  const handle = new BigUint64Array(1);
  check(make(handle), call);
  return handle[0];
}
