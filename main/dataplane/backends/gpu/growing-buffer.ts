const MIN_BYTES = 4096;

/** A GPU buffer that is replaced by a larger one when a batch needs it, and otherwise reused. */
export class GrowingBuffer {
  buffer: GPUBuffer;

  constructor(
    private readonly device: GPUDevice,
    private readonly usage: GPUBufferUsageFlags,
  ) {
    this.buffer = this.create(MIN_BYTES);
  }

  /** True if the buffer was replaced. Work already submitted keeps the old one alive. */
  fit(bytes: number): boolean {
    if (bytes <= this.buffer.size) return false;
    const limit = Math.min(this.device.limits.maxStorageBufferBindingSize, this.device.limits.maxBufferSize);
    if (bytes > limit) throw new Error(`a batch needs a buffer of ${bytes} B, and the device allows ${limit} B`);
    this.buffer.destroy();
    this.buffer = this.create(Math.min(2 ** Math.ceil(Math.log2(bytes)), limit - (limit % 8)));
    return true;
  }

  private create(size: number): GPUBuffer {
    const mappedAtCreation = (this.usage & GPUBufferUsage.MAP_WRITE) !== 0;
    return this.device.createBuffer({ size, usage: this.usage, mappedAtCreation });
  }
}
