import { loadVulkan } from './api.js';

/** A number is a 32-bit member, and a bigint a 64-bit one. Bytes and text are members that point to them. */
export type Member = number | bigint | string | ArrayBufferView | null;

/** The `sType` of each structure. */
const TYPES = {
  application: 0,
  instance: 1,
  deviceQueue: 2,
  device: 3,
  submit: 4,
  memoryAllocation: 5,
  fence: 8,
  queryPool: 11,
  buffer: 12,
  shaderModule: 16,
  shaderStage: 18,
  computePipeline: 29,
  pipelineLayout: 30,
  descriptorSetLayout: 32,
  descriptorPool: 33,
  descriptorSetAllocation: 34,
  writeDescriptorSet: 35,
  commandPool: 39,
  commandBufferAllocation: 40,
  commandBufferBegin: 42,
  memoryBarrier: 46,
  deviceProperties: 1000059001,
  externalMemoryBuffer: 1000072000,
  subgroupProperties: 1000094000,
  importHostPointer: 1000178000,
  hostPointerProperties: 1000178001,
  hostMemoryProperties: 1000178002,
} as const;

export type StructureType = keyof typeof TYPES;

/** What each structure points to must live as long as it does. */
const pointedTo = new WeakMap<Buffer, ArrayBufferView[]>();

/** Lays members out as C does on a little-endian 64-bit system. */
export function structure(members: Member[], spareBytes = 0): Buffer {
  const { koffi } = loadVulkan();
  const bytes = Buffer.alloc(8 * members.length + spareBytes);
  const targets: ArrayBufferView[] = [];
  let at = 0;
  for (const member of members) {
    if (typeof member === 'number') {
      at = bytes.writeUInt32LE(member, at);
      continue;
    }
    const target = typeof member === 'string' ? Buffer.from(`${member}\0`) : member;
    const isPointer = target !== null && typeof target === 'object';
    if (isPointer) targets.push(target);
    at = bytes.writeBigUInt64LE(isPointer ? koffi.address(target) : (target ?? 0n), at + (at % 8));
  }
  pointedTo.set(bytes, targets);
  return bytes;
}

/** The members that a typed structure begins with. `next` extends it. */
export const typed = (type: StructureType, next: Buffer | null = null): Member[] => [TYPES[type], next];

/** A typed structure that nothing extends. */
export const info = (type: StructureType, ...members: Member[]): Buffer => structure([...typed(type), ...members]);

/** Where the members after `typed` begin. */
export const TYPED_BYTES = 16;

export const textAt = (bytes: Buffer, at: number): string => bytes.toString('utf8', at, bytes.indexOf(0, at));
