import type { BackendIdentity, GpuApi } from './trigger.js';

export const GPU_API_NAMES: Record<GpuApi, string> = { webgpu: 'WebGPU', vulkan: 'Vulkan' };

/** Null for the CPU. What was stored before there was a choice names no API, and used WebGPU. */
export function gpuApiOf({ kind, api }: Pick<BackendIdentity, 'kind' | 'api'>): GpuApi | null {
  return kind === 'gpu' ? (api ?? 'webgpu') : null;
}

/** "CPU", "GPU through Vulkan", "Software GPU through WebGPU". */
export function backendTitle(identity: BackendIdentity): string {
  const api = gpuApiOf(identity);
  return api ? `${identity.software ? 'Software GPU' : 'GPU'} through ${GPU_API_NAMES[api]}` : 'CPU';
}

/** "GPU (NVIDIA H100) through Vulkan". */
export function describeBackend(identity: BackendIdentity): string {
  const { kind, adapter, software } = identity;
  const api = gpuApiOf(identity);
  const device = `${kind.toUpperCase()} (${adapter}${software ? ', a software driver' : ''})`;
  return api ? `${device} through ${GPU_API_NAMES[api]}` : device;
}

/** Introduces its `fallbackReason`. Vulkan in WebGPU's place is no slower. */
export function fallbackQuestion(identity: BackendIdentity): string {
  if (identity.kind === 'cpu') return 'Why not a GPU?';
  if (identity.software) return 'Why not a real GPU?';
  return identity.api === 'vulkan' ? 'Why not WebGPU?' : 'Why not Vulkan, which has the lower latency?';
}
