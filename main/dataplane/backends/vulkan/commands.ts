import { check, created, type Handle, VK } from './api.js';
import type { VulkanDevice } from './device.js';
import { info, TYPED_BYTES } from './structures.js';

const { stage, access } = VK;
const MAX_REGIONS = 64;
/** Source, destination and size, of 64 bits each. */
const REGION_WORDS = 6;

/** What must have been written before what may touch it. */
export interface Barrier {
  fromStage: number;
  toStage: number;
  written: number;
  accessed: number;
}

const SHADER = access.shaderRead | access.shaderWrite;
const TRANSFER = access.transferRead | access.transferWrite;
const barrier = (fromStage: number, toStage: number, written: number, accessed: number): Barrier => ({
  fromStage,
  toStage,
  written,
  accessed,
});
export const BARRIER = {
  copyToPass: barrier(stage.transfer, stage.compute, access.transferWrite, SHADER),
  passToPass: barrier(stage.compute, stage.compute, access.shaderWrite, SHADER),
  passToCopy: barrier(stage.compute, stage.transfer, access.shaderWrite, TRANSFER),
  copyToCopy: barrier(stage.transfer, stage.transfer, access.transferWrite, TRANSFER),
  copyToHost: barrier(stage.transfer, stage.host, access.transferWrite, access.hostRead),
};

/** A command buffer for one queue, and the fence that tells of its end. Recording and submitting allocate nothing. */
export class Commands {
  readonly handle: Handle;
  private isSubmitted = false;
  private readonly fence: Handle;
  private readonly fences: BigUint64Array;
  private readonly beginning = info('commandBufferBegin', VK.oneTimeSubmit, null);
  private readonly submission: Buffer;
  private readonly memoryBarrier = info('memoryBarrier', 0, 0);
  private readonly accesses = new Int32Array(this.memoryBarrier.buffer, this.memoryBarrier.byteOffset + TYPED_BYTES, 2);
  /** Copies between the same two buffers become one command. */
  private readonly regions = new Uint32Array(REGION_WORDS * MAX_REGIONS);
  private regionCount = 0;
  private source: Handle = 0n;
  private destination: Handle = 0n;

  constructor(
    private readonly device: VulkanDevice,
    private readonly queue: Handle,
  ) {
    const poolRequest = info('commandPool', VK.resetCommandBuffer, device.adapter.queues.family);
    const request = info(
      'commandBufferAllocation',
      device.create('createCommandPool', 'destroyCommandPool', poolRequest),
      0,
      1,
    );
    this.handle = created('vkAllocateCommandBuffers', (handle) =>
      device.vk.allocateCommandBuffers(device.handle, request, handle),
    );
    this.fence = device.create('createFence', 'destroyFence', info('fence', 0));
    this.fences = BigUint64Array.of(this.fence);
    this.submission = info('submit', 0, null, null, 1, BigUint64Array.of(this.handle), 0, null);
  }

  begin(): void {
    check(this.device.vk.beginCommandBuffer(this.handle, this.beginning), 'vkBeginCommandBuffer');
  }

  copy(source: Handle, fromByte: number, destination: Handle, toByte: number, bytes: number): void {
    if (bytes === 0) return;
    if (source !== this.source || destination !== this.destination || this.regionCount === MAX_REGIONS)
      this.endCopies();
    this.source = source;
    this.destination = destination;
    const at = REGION_WORDS * this.regionCount++;
    this.regions[at] = fromByte;
    this.regions[at + 2] = toByte;
    this.regions[at + 4] = bytes;
  }

  clear(buffer: Handle, bytes: number): void {
    this.device.vk.cmdFillBuffer(this.handle, buffer, 0, bytes, 0);
  }

  barrier({ fromStage, toStage, written, accessed }: Barrier): void {
    this.endCopies();
    this.accesses[0] = written;
    this.accesses[1] = accessed;
    this.device.vk.cmdPipelineBarrier(this.handle, fromStage, toStage, 0, 1, this.memoryBarrier, 0, null, 0, null);
  }

  /** After a barrier. */
  submit(): void {
    const { vk, handle: device } = this.device;
    check(vk.endCommandBuffer(this.handle), 'vkEndCommandBuffer');
    check(vk.resetFences(device, 1, this.fences), 'vkResetFences');
    check(vk.queueSubmit(this.queue, 1, this.submission, this.fence), 'vkQueueSubmit');
    this.isSubmitted = true;
  }

  /** Whether the GPU is still at work on them. Throws if the device is lost. */
  isRunning(): boolean {
    if (!this.isSubmitted) return false;
    const status = this.device.vk.getFenceStatus(this.device.handle, this.fence);
    this.isSubmitted = status === VK.notReady;
    check(status, 'vkGetFenceStatus');
    return this.isSubmitted;
  }

  private endCopies(): void {
    const { handle, source, destination, regionCount, regions } = this;
    if (regionCount > 0) this.device.vk.cmdCopyBuffer(handle, source, destination, regionCount, regions);
    this.regionCount = 0;
  }
}
