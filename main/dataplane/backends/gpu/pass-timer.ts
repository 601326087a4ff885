/** Timestamp queries around each pass of one batch. */
export class PassTimer {
  private readonly querySet: GPUQuerySet;

  constructor(
    private readonly device: GPUDevice,
    private readonly passes: number,
  ) {
    this.querySet = device.createQuerySet({ type: 'timestamp', count: 2 * passes });
  }

  begin(encoder: GPUCommandEncoder, pass: number): GPUComputePassEncoder {
    const { querySet } = this;
    return encoder.beginComputePass({
      timestampWrites: { querySet, beginningOfPassWriteIndex: 2 * pass, endOfPassWriteIndex: 2 * pass + 1 },
    });
  }

  /** Each pass's nanoseconds, once the batch has been submitted. */
  async finish(): Promise<number[]> {
    const { device, querySet } = this;
    const { QUERY_RESOLVE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    const size = BigInt64Array.BYTES_PER_ELEMENT * querySet.count;
    const resolved = device.createBuffer({ size, usage: QUERY_RESOLVE | COPY_SRC });
    const readback = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
    const encoder = device.createCommandEncoder();
    encoder.resolveQuerySet(querySet, 0, querySet.count, resolved, 0);
    encoder.copyBufferToBuffer(resolved, 0, readback, 0, size);
    device.queue.submit([encoder.finish()]);
    await readback.mapAsync(GPUMapMode.READ);
    const timesNs = new BigInt64Array(readback.getMappedRange().slice(0));
    for (const resource of [querySet, resolved, readback]) resource.destroy();
    return Array.from({ length: this.passes }, (_, pass) => Number(timesNs[2 * pass + 1] - timesNs[2 * pass]));
  }
}
