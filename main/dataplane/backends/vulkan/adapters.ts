import { check, created, type Handle, loadVulkan, VK } from './api.js';
import { info, structure, textAt, typed, TYPED_BYTES } from './structures.js';

export const HOST_MEMORY_EXTENSION = 'VK_EXT_external_memory_host';

/** Offsets in `VkPhysicalDeviceProperties`, and sizes of the structures that are listed. */
const PROPERTY = { apiVersion: 0, type: 16, name: 20, maxStorageBytes: 324, timestampPeriod: 720, size: 824 };
const EXTENSION_BYTES = 260;
const QUEUE_FAMILY = { flags: 0, count: 4, timestampBits: 8, size: 24 };
const MEMORY_PROPERTIES_BYTES = 520;

/** A GPU as Vulkan describes it. */
export interface VulkanAdapter {
  handle: Handle;
  name: string;
  software: boolean;
  isDiscrete: boolean;
  subgroupWidth: number;
  maxStorageBytes: number;
  /** The family of queues to compute on. */
  queues: { family: number; count: number };
  /** Undefined if those queues cannot tell the time. */
  timestampPeriodNs: number | undefined;
  /** The `VK.memory` flags of each type of memory, the quickest first. */
  memoryTypes: number[];
  /** Undefined if it cannot read the program's own memory. */
  hostAlignmentBytes: number | undefined;
}

export function createInstance(): Handle {
  const application = info('application', 'Beamdesk', 0, null, 0, VK.version1_1);
  const request = info('instance', 0, application, 0, null, 0, null);
  return created('vkCreateInstance', (handle) => loadVulkan().vk.createInstance(request, null, handle));
}

/** A discrete GPU before an integrated one, and software last. Throws if there is none. */
export function bestAdapter(instance: Handle): VulkanAdapter {
  const { vk } = loadVulkan();
  const adapters = listed(8, (count, items) => check(vk.enumeratePhysicalDevices(instance, count, items), 'GPU search'))
    .flatMap((item) => describe(item.readBigUInt64LE()) ?? [])
    .sort((one, other) => rank(other) - rank(one));
  if (adapters.length === 0) throw new Error('No installed driver offers a GPU with Vulkan 1.1');
  return adapters[0];
}

const rank = ({ software, isDiscrete }: VulkanAdapter): number => Number(!software) + Number(isDiscrete);

/** Vulkan is asked twice for a list: for its length, and for its items. */
function listed(itemBytes: number, ask: (count: Uint32Array, items: Buffer | null) => unknown): Buffer[] {
  const count = new Uint32Array(1);
  ask(count, null);
  const items = Buffer.alloc(count[0] * itemBytes);
  if (count[0] > 0) ask(count, items);
  return Array.from({ length: count[0] }, (_, item) => items.subarray(item * itemBytes, (item + 1) * itemBytes));
}

function describe(handle: Handle): VulkanAdapter | undefined {
  const { vk } = loadVulkan();
  const importsHostMemory = listed(EXTENSION_BYTES, (count, items) =>
    vk.enumerateDeviceExtensionProperties(handle, null, count, items),
  ).some((extension) => textAt(extension, 0) === HOST_MEMORY_EXTENSION);
  const hostMemory = importsHostMemory ? info('hostMemoryProperties', 0n) : null;
  const subgroups = structure([...typed('subgroupProperties', hostMemory), 0, 0, 0, 0]);
  const answer = structure(typed('deviceProperties', subgroups), PROPERTY.size);
  vk.getPhysicalDeviceProperties2(handle, answer);
  const properties = answer.subarray(TYPED_BYTES);

  const families = listed(QUEUE_FAMILY.size, (count, items) =>
    vk.getPhysicalDeviceQueueFamilyProperties(handle, count, items),
  ).map((item, family) => ({
    family,
    flags: item.readUInt32LE(QUEUE_FAMILY.flags),
    count: item.readUInt32LE(QUEUE_FAMILY.count),
    hasClock: item.readUInt32LE(QUEUE_FAMILY.timestampBits) > 0,
  }));
  // Work on queues that also draw does not overlap, however many of them there are.
  const draws = ({ flags }: { flags: number }): number => flags & VK.queue.graphics;
  const queues = families
    .filter(({ flags }) => flags & VK.queue.compute)
    .sort((one, other) => draws(one) - draws(other) || other.count - one.count)
    .at(0);
  if (!queues || properties.readUInt32LE(PROPERTY.apiVersion) < VK.version1_1) return undefined;

  const memory = new Uint32Array(MEMORY_PROPERTIES_BYTES / 4);
  vk.getPhysicalDeviceMemoryProperties(handle, memory);
  const type = properties.readUInt32LE(PROPERTY.type);
  return {
    handle,
    name: textAt(properties, PROPERTY.name).replace(/^SwiftShader.*/, 'SwiftShader'),
    software: type === VK.deviceType.cpu,
    isDiscrete: type === VK.deviceType.discrete,
    subgroupWidth: subgroups.readUInt32LE(TYPED_BYTES),
    maxStorageBytes: properties.readUInt32LE(PROPERTY.maxStorageBytes),
    queues: { family: queues.family, count: queues.count },
    timestampPeriodNs: queues.hasClock ? properties.readFloatLE(PROPERTY.timestampPeriod) : undefined,
    memoryTypes: Array.from({ length: memory[0] }, (_, index) => memory[1 + 2 * index]),
    hostAlignmentBytes: hostMemory ? Number(hostMemory.readBigUInt64LE(TYPED_BYTES)) : undefined,
  };
}
