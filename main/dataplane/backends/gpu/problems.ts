import { messageOf } from '../../../../common/text/errors.js';
import { GPU_API_NAMES } from '../../../../common/trigger/backend-names.js';
import type { GpuApi } from '../../../../common/trigger/trigger.js';

/** Why WebGPU or Vulkan gives no GPU. It is plain data, since the probe's process reports it. */
export interface GpuProblem {
  /** For a shifter. Neither this nor the remedy ends with a full stop. */
  reason: string;
  /** In the words of the loader, the driver or the library. */
  detail?: string;
  remedy: string;
}

export const isGpuProblem = (outcome: object): outcome is GpuProblem => 'remedy' in outcome;

export const NO_LOADER: GpuProblem = {
  reason: 'The Vulkan loader (libvulkan.so.1) is not installed',
  remedy: 'Install the package libvulkan1 (Debian, Ubuntu) or vulkan-loader (AlmaLinux, Rocky Linux, RHEL)',
};

export const NO_DRIVER: GpuProblem = {
  reason: 'This computer has no GPU with a working driver',
  remedy:
    process.platform === 'linux'
      ? 'If there is a GPU, install its Vulkan driver, and check with vulkaninfo'
      : 'If there is a GPU, update its driver',
};

export const NO_KOFFI: GpuProblem = {
  reason: 'The optional package koffi is not installed, or does not load',
  remedy: 'Install Beamdesk again, with "npm install --include=optional"',
};

export const NOT_LINUX: GpuProblem = { reason: 'The Vulkan back end runs on Linux only', remedy: 'Use WebGPU' };

export const unsuitableDriver = (adapter: string): GpuProblem => ({
  reason: `The driver of ${adapter} lacks something that WebGPU needs`,
  remedy: "Update the driver; Debian 12's Mesa is too old. Meanwhile Vulkan serves in WebGPU's place",
});

export const driverFailure = (detail: string): GpuProblem => ({
  reason: 'The GPU driver failed',
  detail,
  remedy: 'Check the driver with vulkaninfo. After an update of the driver, restart the computer',
});

/** `error` is that of importing Dawn. */
export function dawnLoadProblem(error: unknown): GpuProblem {
  const [detail] = messageOf(error).split('\n');
  const lacking = /version .((?:GLIBCXX|CXXABI|GLIBC)_[\d.]+). not found/.exec(detail)?.[1];
  if (lacking === undefined) {
    return { reason: 'Its library, Dawn, does not load', detail, remedy: 'Install Beamdesk again on this computer' };
  }
  return {
    reason: `Its library, Dawn, needs ${lacking}, which this system is too old to have`,
    remedy:
      "That is usual on AlmaLinux, Rocky Linux and RHEL 9. Nothing needs mending if Vulkan has the GPU, since it serves in WebGPU's place",
  };
}

export const problemText = ({ reason, detail }: GpuProblem): string => (detail ? `${reason} (${detail})` : reason);

/** A reason that both APIs give is told once, with Vulkan's detail: Dawn also objects to software drivers. */
export function problemsText(problems: ReadonlyMap<GpuApi, GpuProblem>): string {
  const [webgpu, vulkan] = [problems.get('webgpu'), problems.get('vulkan')];
  if (vulkan && vulkan.reason === webgpu?.reason) return problemText(vulkan);
  return Array.from(problems, ([api, problem]) => `${GPU_API_NAMES[api]}: ${problemText(problem)}`).join('. ');
}
