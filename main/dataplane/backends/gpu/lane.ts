import type { BatchWork, HostTimes } from '../backend.js';
import { nowMs } from '../../../runtime/clock.js';
import { type GpuPass, type GpuProgram, invocationCount } from '../../pipeline.js';
import { copyWords } from '../../words.js';
import { GrowingBuffer } from './growing-buffer.js';
import type { PassTimer } from './pass-timer.js';
import { MAX_ROWS } from './workgroups.js';

/** Up to here writeBuffer is the quicker way to upload; a few times larger it is five times slower than staging. */
const DIRECT_UPLOAD_BYTES = 2 ** 20;

/** Dawn crashes if it is given shared memory. */
const UNSHARED = new Uint32Array(DIRECT_UPLOAD_BYTES / 4);

export interface LoadedProgram extends Pick<GpuProgram, 'copyResults'> {
  workgroupSize: number;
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

  async run(program: LoadedProgram, batch: BatchWork, hostMs?: HostTimes, timer?: PassTimer): Promise<void> {
    this.isBusy = true;
    const startMs = nowMs();
    const resultBytes = Math.max(4, batch.results.byteLength);
    const group = this.bind(program, batch, resultBytes);
    const encoder = this.device.createCommandEncoder();
    const isStaged = this.upload(encoder, batch.input);
    const uploadedMs = nowMs();
    encoder.clearBuffer(this.results.buffer, 0, resultBytes);
    const dispatch = (passes: LoadedProgram['passes'], compute: GPUComputePassEncoder): void => {
      compute.setBindGroup(0, group);
      for (const pass of passes) {
        const [x, y] = pass.invocations.map((extent) => invocationCount(extent, batch.input));
        compute.setPipeline(pass.pipeline);
        compute.dispatchWorkgroups(
          Math.ceil(x / program.workgroupSize),
          Math.min(y, MAX_ROWS),
          Math.ceil(y / MAX_ROWS),
        );
      }
      compute.end();
    };
    if (timer) program.passes.forEach((pass, index) => dispatch([pass], timer.begin(encoder, index)));
    else dispatch(program.passes, encoder.beginComputePass());
    const readback = this.readback.buffer;
    encoder.copyBufferToBuffer(this.results.buffer, 0, readback, 0, resultBytes);
    this.queue.submit([encoder.finish()]);

    const readable = readback.mapAsync(GPUMapMode.READ, 0, resultBytes);
    const submittedMs = nowMs();
    await (isStaged ? Promise.all([readable, this.staging.buffer.mapAsync(GPUMapMode.WRITE)]) : readable);
    const readMs = nowMs();
    const mapped = new Uint32Array(readback.getMappedRange(0, resultBytes), 0, batch.results.length);
    if (program.copyResults) program.copyResults(batch.input, mapped, batch.results);
    else batch.results.set(mapped);
    readback.unmap();
    this.isBusy = false;
    if (!hostMs) return;
    hostMs.upload += uploadedMs - startMs;
    hostMs.submit += submittedMs - uploadedMs;
    hostMs.readBack += nowMs() - readMs;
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
