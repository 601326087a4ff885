import type { BatchWork } from '../backend.js';
import type { GpuPass } from '../pipeline.js';
import { copyWords } from '../words.js';
import { GrowingBuffer } from './growing-buffer.js';

export const WORKGROUP_SIZE = 64;

/** Up to here writeBuffer is the quicker way to upload; a few times larger it is five times slower than staging. */
const DIRECT_UPLOAD_BYTES = 2 ** 20;

/** Dawn crashes if it is given shared memory. */
const UNSHARED = new Uint32Array(DIRECT_UPLOAD_BYTES / 4);

export interface LoadedProgram {
  layout: GPUBindGroupLayout;
  passes: (GpuPass & { pipeline: GPUComputePipeline })[];
  conditions: GPUBuffer;
  sums: GPUBuffer;
  axes: GPUBuffer;
}

/** The buffers of one batch in flight. */
export class Lane {
  isBusy = false;
  /** Dawn makes a new wrapper, which has to be collected, each time that it is asked for its queue. */
  private readonly queue: GPUQueue;
  private readonly staging: GrowingBuffer;
  private readonly input: GrowingBuffer;
  private readonly scratch: GrowingBuffer;
  private readonly results: GrowingBuffer;
  private readonly readback: GrowingBuffer;
  private bound: { program: LoadedProgram; group: GPUBindGroup } | undefined;

  constructor(private readonly device: GPUDevice) {
    const { STORAGE, COPY_SRC, COPY_DST, MAP_READ, MAP_WRITE } = GPUBufferUsage;
    this.queue = device.queue;
    this.staging = new GrowingBuffer(device, MAP_WRITE | COPY_SRC);
    this.input = new GrowingBuffer(device, STORAGE | COPY_DST);
    this.scratch = new GrowingBuffer(device, STORAGE);
    this.results = new GrowingBuffer(device, STORAGE | COPY_SRC | COPY_DST);
    this.readback = new GrowingBuffer(device, MAP_READ | COPY_DST);
  }

  async run(program: LoadedProgram, batch: BatchWork): Promise<void> {
    this.isBusy = true;
    const resultBytes = Math.max(4, batch.results.byteLength);
    const group = this.bind(program, batch, resultBytes);
    const encoder = this.device.createCommandEncoder();
    const isStaged = this.upload(encoder, batch.input);
    encoder.clearBuffer(this.results.buffer, 0, resultBytes);
    const compute = encoder.beginComputePass();
    compute.setBindGroup(0, group);
    for (const pass of program.passes) {
      const [x, y] = pass.invocations(batch.input);
      compute.setPipeline(pass.pipeline);
      compute.dispatchWorkgroups(Math.ceil(x / WORKGROUP_SIZE), y);
    }
    compute.end();
    const readback = this.readback.buffer;
    encoder.copyBufferToBuffer(this.results.buffer, 0, readback, 0, resultBytes);
    this.queue.submit([encoder.finish()]);

    const readable = readback.mapAsync(GPUMapMode.READ, 0, resultBytes);
    await (isStaged ? Promise.all([readable, this.staging.buffer.mapAsync(GPUMapMode.WRITE)]) : readable);
    batch.results.set(new Uint32Array(readback.getMappedRange(0, resultBytes), 0, batch.results.length));
    readback.unmap();
    this.isBusy = false;
  }

  private upload(encoder: GPUCommandEncoder, input: Uint32Array): boolean {
    if (input.byteLength <= DIRECT_UPLOAD_BYTES) {
      const isShared = input.buffer instanceof SharedArrayBuffer;
      if (isShared) UNSHARED.set(input);
      this.queue.writeBuffer(
        this.input.buffer,
        0,
        isShared ? UNSHARED : (input as Uint32Array<ArrayBuffer>),
        0,
        input.length,
      );
      return false;
    }
    this.staging.fit(input.byteLength);
    copyWords(input, 0, new Uint32Array(this.staging.buffer.getMappedRange(0, input.byteLength)), 0, input.length);
    this.staging.buffer.unmap();
    encoder.copyBufferToBuffer(this.staging.buffer, 0, this.input.buffer, 0, input.byteLength);
    return true;
  }

  private bind(program: LoadedProgram, batch: BatchWork, resultBytes: number): GPUBindGroup {
    this.readback.fit(resultBytes);
    const replaced = [
      this.input.fit(batch.input.byteLength),
      this.scratch.fit(4 * batch.scratchWords),
      this.results.fit(resultBytes),
    ];
    if (this.bound?.program !== program || replaced.includes(true)) {
      const { conditions, sums, axes, layout } = program;
      const buffers = [this.input.buffer, conditions, this.scratch.buffer, this.results.buffer, sums, axes];
      const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
      this.bound = { program, group: this.device.createBindGroup({ layout, entries }) };
    }
    return this.bound.group;
  }
}
