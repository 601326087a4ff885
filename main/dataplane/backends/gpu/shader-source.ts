import { AXES } from '../../histogram-filler.js';
import { readShaders, wgslConstants } from '../../layout.js';
import type { GpuProgram } from '../../pipeline.js';
import { MAX_ROWS } from './workgroups.js';

/** In the order of the bindings in `shaders/lib/batch.wgsl`. */
export const BINDINGS: GPUBufferBindingType[] = [
  'read-only-storage',
  'read-only-storage',
  'storage',
  'storage',
  'storage',
  'read-only-storage',
];

/** The whole WGSL of a program, which is the same for WebGPU and Vulkan. */
export function shaderSource({ code }: GpuProgram, workgroupSize: number): string {
  const constants = wgslConstants('', { workgroupSize, maxRows: MAX_ROWS }) + wgslConstants('AXES', AXES);
  return constants + readShaders('lib/batch') + code;
}
