import { messageOf } from '../../../../common/text/errors.js';
import { axesTable } from '../../histogram-filler.js';
import type { GpuPass, GpuProgram } from '../../pipeline.js';
import type { Kernels } from '../backend.js';
import { BINDINGS, shaderSource } from '../gpu/shader-source.js';
import { type Handle, VK } from './api.js';
import { createBuffer, type VulkanBuffer } from './buffers.js';
import { BARRIER, type Commands } from './commands.js';
import type { VulkanDevice } from './device.js';
import { wgslToSpirv } from './spirv.js';
import { info, structure, typed } from './structures.js';

/** How the buffers of `shaders/lib/batch.wgsl` are bound, which is the same for every program. */
export interface Layouts {
  set: Handle;
  pipeline: Handle;
}

export function createLayouts(device: VulkanDevice): Layouts {
  const bindings = BINDINGS.flatMap((_, binding) => [binding, VK.storageBufferDescriptor, 1, VK.computeShader, null]);
  const setRequest = info('descriptorSetLayout', 0, BINDINGS.length, structure(bindings));
  const set = device.create('createDescriptorSetLayout', 'destroyDescriptorSetLayout', setRequest);
  const request = info('pipelineLayout', 0, 1, BigUint64Array.of(set), 0, null);
  return { set, pipeline: device.create('createPipelineLayout', 'destroyPipelineLayout', request) };
}

/** A pipeline's kernels, translated but not yet on a device. */
export interface TranslatedProgram extends GpuProgram {
  spirv: Uint32Array;
  workgroupSize: number;
  axes: Float32Array;
}

export async function translateProgram(
  pipeline: Kernels,
  workgroupSizeOf: (program: GpuProgram) => number,
  isForSwiftShader: boolean,
): Promise<TranslatedProgram> {
  const program = pipeline.createGpuProgram();
  const workgroupSize = workgroupSizeOf(program);
  const spirv = await wgslToSpirv(shaderSource(program, workgroupSize), isForSwiftShader).catch((error: unknown) => {
    throw new Error(`The ${pipeline.name} shader does not compile: ${messageOf(error)}`);
  });
  return { ...program, spirv, workgroupSize, axes: Float32Array.from(axesTable(pipeline.histograms)) };
}

/** A pipeline's passes and constant buffers on the device, and the histograms that it fills. */
export class VulkanProgram {
  readonly workgroupSize: number;
  readonly copyResults: GpuProgram['copyResults'];
  readonly passes: (GpuPass & { pipeline: Handle })[];
  readonly conditions: VulkanBuffer;
  readonly axes: VulkanBuffer;
  /** Batches fill one while the other is drained, since batches on other queues cannot be made to wait. */
  readonly sums: VulkanBuffer[];
  readonly drainedSums: VulkanBuffer;
  private readonly staged: VulkanBuffer[] = [];

  /** It is ready when `commands` have run. */
  constructor(
    private readonly device: VulkanDevice,
    layouts: Layouts,
    { spirv, passes, workgroupSize, copyResults, conditions, axes }: TranslatedProgram,
    readonly totals: Float64Array,
    commands: Commands,
  ) {
    this.workgroupSize = workgroupSize;
    this.copyResults = copyResults;
    const code = info('shaderModule', 0, BigInt(spirv.byteLength), spirv);
    const module = device.create('createShaderModule', 'destroyShaderModule', code);
    this.passes = passes.map(({ entryPoint, invocations }) => {
      // The stage is a structure within the request, and so begins on eight bytes.
      const stage = [0, ...typed('shaderStage'), 0, VK.computeShader, module, entryPoint, null];
      const request = info('computePipeline', 0, ...stage, layouts.pipeline, null, 0);
      return { entryPoint, invocations, pipeline: device.create('createComputePipelines', 'destroyPipeline', request) };
    });
    device.destroy(module);

    const sumBytes = 4 * Math.max(1, totals.length);
    this.sums = [0, 1].map(() => createBuffer(device, sumBytes, 'device'));
    this.drainedSums = createBuffer(device, sumBytes, 'host');
    commands.begin();
    for (const { handle } of this.sums) commands.clear(handle, sumBytes);
    this.conditions = this.constantBuffer(conditions, commands);
    this.axes = this.constantBuffer(axes, commands);
    commands.barrier(BARRIER.copyToPass);
    commands.submit();
  }

  destroy(): void {
    const buffers = [this.conditions, this.axes, ...this.sums, this.drainedSums, ...this.staged];
    this.device.destroy(...this.passes.map(({ pipeline }) => pipeline));
    this.device.destroy(...buffers.flatMap(({ handle, memory }) => [handle, memory]));
  }

  private constantBuffer(content: Uint32Array | Float32Array, commands: Commands): VulkanBuffer {
    const bytes = Math.max(4, content.byteLength);
    const [staged, buffer] = [createBuffer(this.device, bytes, 'host'), createBuffer(this.device, bytes, 'device')];
    staged.words.set(new Uint32Array(content.buffer, content.byteOffset, content.length));
    commands.copy(staged.handle, 0, buffer.handle, 0, bytes);
    this.staged.push(staged);
    return buffer;
  }
}
