import type { BackendIdentity } from '../../../../common/trigger/trigger.js';
import type { BatchWork, GpuKernelBackend, HostTimes, Kernels, PassTime } from '../backend.js';
import { axesTable } from '../../histogram-filler.js';
import type { GpuHandle } from './device.js';
import { Lane, type LoadedProgram } from './lane.js';
import { PassTimer } from './pass-timer.js';
import { BINDINGS, shaderSource } from './shader-source.js';
import { addSums, checkBinCount } from './sums.js';
import { workgroupSizeFor } from './workgroups.js';

/** Runs a pipeline's WGSL through WebGPU. Histograms are summed on the device and drained into the host's totals. */
export class GpuBackend implements GpuKernelBackend {
  readonly identity: BackendIdentity;
  hostMs: HostTimes | undefined;
  workgroupSize: number | undefined;
  private readonly device: GPUDevice;
  private readonly lanes: Lane[] = [];
  private readonly inFlight = new Set<Promise<void>>();
  private loaded: { program: LoadedProgram; sumsReadback: GPUBuffer; totals: Float64Array } | undefined;
  private draining: Promise<void> = Promise.resolve();
  private fault: Error | undefined;

  constructor(readonly gpu: GpuHandle) {
    this.identity = gpu.identity;
    this.device = gpu.device;
    void this.device.lost.then((loss) => (this.fault ??= new Error(loss.message)));
    this.device.onuncapturederror = (event) => (this.fault ??= new Error(event.error.message));
  }

  async load(pipeline: Kernels, totals: Float64Array): Promise<void> {
    checkBinCount(pipeline, totals);
    const { device } = this;
    const declared = pipeline.createGpuProgram();
    const { conditions, passes, workgroupSubgroups, copyResults } = declared;
    const workgroupSize = this.workgroupSize ?? workgroupSizeFor(this.gpu.subgroupWidth, workgroupSubgroups);
    device.pushErrorScope('validation');
    const module = device.createShaderModule({ code: shaderSource(declared, workgroupSize) });
    const error = await device.popErrorScope();
    if (error) throw new Error(`The ${pipeline.name} shader does not compile: ${error.message}`);

    const layout = device.createBindGroupLayout({
      entries: BINDINGS.map((type, binding) => ({ binding, visibility: GPUShaderStage.COMPUTE, buffer: { type } })),
    });
    const pipelineLayout = device.createPipelineLayout({ bindGroupLayouts: [layout] });
    const compiled = await Promise.all(
      passes.map(async (pass) => {
        const descriptor = { layout: pipelineLayout, compute: { module, entryPoint: pass.entryPoint } };
        // Side by side, on Dawn's threads. One that fails is made again, so that it counts as a fault of the device.
        const pipeline = await device
          .createComputePipelineAsync(descriptor)
          .catch(() => device.createComputePipeline(descriptor));
        return { ...pass, pipeline };
      }),
    );
    const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    const size = 4 * Math.max(1, totals.length);
    const program: LoadedProgram = {
      layout,
      workgroupSize,
      copyResults,
      passes: compiled,
      conditions: this.constantBuffer(conditions),
      axes: this.constantBuffer(Float32Array.from(axesTable(pipeline.histograms))),
      sums: device.createBuffer({ size, usage: STORAGE | COPY_SRC | COPY_DST }),
    };
    this.unload();
    this.loaded = { program, totals, sumsReadback: device.createBuffer({ size, usage: MAP_READ | COPY_DST }) };
  }

  async run(batch: BatchWork, timer?: PassTimer): Promise<void> {
    const { program } = this.usable();
    let lane = this.lanes.find((candidate) => !candidate.isBusy);
    if (!lane) this.lanes.push((lane = new Lane(this.device)));
    const done = lane.run(program, batch, this.hostMs, timer);
    this.inFlight.add(done);
    await done;
    this.inFlight.delete(done);
    this.usable();
  }

  async timePasses(batch: BatchWork): Promise<PassTime[]> {
    if (!this.device.features.has('timestamp-query')) return [];
    const { passes } = this.usable().program;
    const timer = new PassTimer(this.device, passes.length);
    await this.run(batch, timer);
    const durationsNs = await timer.finish();
    return passes.map(({ entryPoint }, pass) => ({ entryPoint, durationNs: durationsNs[pass] }));
  }

  async drain(): Promise<void> {
    const { program, sumsReadback, totals } = this.usable();
    const encoder = this.device.createCommandEncoder();
    encoder.copyBufferToBuffer(program.sums, 0, sumsReadback, 0, sumsReadback.size);
    encoder.clearBuffer(program.sums);
    this.device.queue.submit([encoder.finish()]);
    // Sums count only once their batches' results are safe too, or a batch redone on the CPU would count twice.
    await Promise.all([(this.draining = sumsReadback.mapAsync(GPUMapMode.READ)), ...this.inFlight]);
    this.usable();
    addSums(totals, new Uint32Array(sumsReadback.getMappedRange()));
    sumsReadback.unmap();
  }

  dispose(): void {
    // At once, so that a drain still under way cannot add sums that the CPU is about to redo.
    this.fault ??= new Error('The back end is closed');
    this.device.destroy();
  }

  async whenEnded(): Promise<void> {
    await Promise.allSettled([this.device.lost, this.draining, ...this.inFlight]);
  }

  private usable(): NonNullable<GpuBackend['loaded']> {
    if (this.fault) throw this.fault;
    if (!this.loaded) throw new Error('No pipeline is loaded');
    return this.loaded;
  }

  private unload(): void {
    if (!this.loaded) return;
    const { program, sumsReadback } = this.loaded;
    for (const buffer of [program.conditions, program.axes, program.sums, sumsReadback]) buffer.destroy();
  }

  private constantBuffer(content: Uint32Array | Float32Array): GPUBuffer {
    const size = Math.max(4, content.byteLength);
    const buffer = this.device.createBuffer({ size, usage: GPUBufferUsage.STORAGE, mappedAtCreation: true });
    new Uint8Array(buffer.getMappedRange()).set(new Uint8Array(content.buffer, content.byteOffset, content.byteLength));
    buffer.unmap();
    return buffer;
  }
}
