import { check, created, type Handle, loadVulkan, VK } from './api.js';
import type { VulkanDevice } from './device.js';
import { info, structure, typed, TYPED_BYTES } from './structures.js';

const { deviceLocal, hostVisible, hostCoherent, hostCached } = VK.memory;
const USAGE = VK.usage.transferSource | VK.usage.transferDestination | VK.usage.storage;

/** The kinds of memory that will do, the best first. The processor reads uncached memory a hundred times more slowly. */
const PLACES = {
  device: [deviceLocal, 0],
  host: [hostVisible | hostCoherent | hostCached, hostVisible | hostCoherent],
};
export type Place = keyof typeof PLACES;

export interface VulkanBuffer {
  readonly handle: Handle;
  readonly memory: Handle;
  readonly bytes: number;
  /** Of a buffer on the host, mapped for as long as it exists. Empty for one on the device. */
  readonly words: Uint32Array;
}

/** The program's own memory, which the GPU reads where it lies. */
export interface AdoptedMemory extends Pick<VulkanBuffer, 'handle' | 'memory'> {
  /** Where the memory's first byte lies in the buffer, which begins on a page. */
  readonly offsetBytes: number;
}

function requirementsOf(device: VulkanDevice, buffer: Handle): { bytes: bigint; types: number } {
  const answer = Buffer.alloc(24);
  device.vk.getBufferMemoryRequirements(device.handle, buffer, answer);
  return { bytes: answer.readBigUInt64LE(0), types: answer.readUInt32LE(16) };
}

function memoryType({ adapter }: VulkanDevice, allowedTypes: number, place: Place): number {
  for (const wanted of PLACES[place]) {
    const type = adapter.memoryTypes.findIndex((flags, at) => (allowedTypes >> at) & 1 && (flags & wanted) === wanted);
    if (type >= 0) return type;
  }
  throw new Error(`the driver offers no memory on the ${place} for a buffer`);
}

function bufferHandle(device: VulkanDevice, bytes: number, usage: number, extension: Buffer | null = null): Handle {
  const request = structure([...typed('buffer', extension), 0, BigInt(bytes), usage, 0, 0, null]);
  return device.create('createBuffer', 'destroyBuffer', request);
}

export function createBuffer(device: VulkanDevice, bytes: number, place: Place): VulkanBuffer {
  const { vk } = device;
  const handle = bufferHandle(device, bytes, USAGE);
  const needs = requirementsOf(device, handle);
  const request = info('memoryAllocation', needs.bytes, memoryType(device, needs.types, place));
  const memory = device.create('allocateMemory', 'freeMemory', request);
  check(vk.bindBufferMemory(device.handle, handle, memory, 0), 'vkBindBufferMemory');
  if (place === 'device') return { handle, memory, bytes, words: new Uint32Array(0) };
  const address = created('vkMapMemory', (at) => vk.mapMemory(device.handle, memory, 0, VK.wholeSize, 0, at));
  return { handle, memory, bytes, words: new Uint32Array(loadVulkan().koffi.view(address, bytes)) };
}

/** The same buffer if it holds this many bytes, else a larger one in its place. The GPU must be done with it. */
export function fitted(device: VulkanDevice, buffer: VulkanBuffer, bytes: number): VulkanBuffer {
  if (bytes <= buffer.bytes) return buffer;
  const limit = Math.min(device.adapter.maxStorageBytes, 2 ** 31);
  if (bytes > limit) throw new Error(`a batch needs a buffer of ${bytes} B, and the device allows ${limit} B`);
  const place = buffer.words.length > 0 ? 'host' : 'device';
  const larger = createBuffer(device, Math.min(2 ** Math.ceil(Math.log2(bytes)), limit - (limit % 8)), place);
  device.destroy(buffer.handle, buffer.memory);
  return larger;
}

/** Pins the memory's pages. Undefined if the driver will not; its contents then have to be copied. */
export function adoptMemory(device: VulkanDevice, own: ArrayBufferLike): AdoptedMemory | undefined {
  const { vk, adapter } = device;
  const { koffi } = loadVulkan();
  const pageBytes = adapter.hostAlignmentBytes;
  if (pageBytes === undefined) return undefined;
  const address = koffi.address(new Uint8Array(own));
  const offsetBytes = Number(address % BigInt(pageBytes));
  const firstPage = address - BigInt(offsetBytes);
  const bytes = Math.ceil((offsetBytes + own.byteLength) / pageBytes) * pageBytes;

  const answer = info('hostPointerProperties', 0);
  const ask = vk.getDeviceProcAddr(device.handle, 'vkGetMemoryHostPointerPropertiesEXT');
  const prototype = koffi.proto('int', ['void*', 'int', 'void*', 'void*']);
  if (koffi.call(ask, prototype, device.handle, VK.hostAllocation, firstPage, answer) !== VK.success) return undefined;
  const handle = bufferHandle(device, bytes, VK.usage.transferSource, info('externalMemoryBuffer', VK.hostAllocation));
  let memory = 0n;
  try {
    const type = memoryType(device, answer.readUInt32LE(TYPED_BYTES) & requirementsOf(device, handle).types, 'host');
    const pages = info('importHostPointer', VK.hostAllocation, firstPage);
    const request = structure([...typed('memoryAllocation', pages), BigInt(bytes), type]);
    memory = device.create('allocateMemory', 'freeMemory', request);
    check(vk.bindBufferMemory(device.handle, handle, memory, 0), 'vkBindBufferMemory');
    return { handle, memory, offsetBytes };
  } catch {
    device.destroy(handle, memory);
    return undefined;
  }
}
