import { writeSync } from 'node:fs';
import { messageOf } from '../../../common/text/errors.js';
import type { GpuApi } from '../../../common/trigger/trigger.js';
import { loadKoffi } from '../../runtime/native.js';
import { bestAdapter, createInstance } from './vulkan/adapters.js';
import { findAdapter } from './gpu/adapter.js';
import { dawnLoadProblem, NO_DRIVER, NO_KOFFI, unsuitableDriver } from './gpu/problems.js';
import { type ApiProbe, END_OF_VULKAN } from './gpu/vulkan-drivers.js';

const offerOf = ({ software }: { software: boolean }): ApiProbe =>
  software ? { offer: 'software', problem: NO_DRIVER } : { offer: 'hardware' };

/** Also gives the name of a hardware GPU. */
function probeVulkan(): [ApiProbe, string?] {
  if (!loadKoffi()) return [{ offer: 'unloadable', problem: NO_KOFFI }];
  try {
    const adapter = bestAdapter(createInstance());
    return [offerOf(adapter), adapter.software ? undefined : adapter.name];
  } catch (error) {
    return [{ offer: 'none', problem: { ...NO_DRIVER, detail: messageOf(error) } }];
  }
}

async function probeWebGpu(knownGpu: string | undefined): Promise<ApiProbe> {
  try {
    const found = await findAdapter();
    const probe: ApiProbe = found ? offerOf(found) : { offer: 'none', problem: NO_DRIVER };
    return probe.problem && knownGpu !== undefined ? { ...probe, problem: unsuitableDriver(knownGpu) } : probe;
  } catch (error) {
    return { offer: 'unloadable', problem: dawnLoadProblem(error) };
  }
}

const answer = (api: GpuApi, probe: ApiProbe): number => writeSync(1, `\n${api}: ${JSON.stringify(probe)}\n`);

// Vulkan's answer comes first, since a Dawn that does not suit this system may end the process.
// The loader names a broken driver only when asked. Dawn asks in its own way.
process.env.VK_LOADER_DEBUG = 'error';
const [vulkan, gpuName] = probeVulkan();
answer('vulkan', vulkan);
writeSync(2, `\n${END_OF_VULKAN}\n`);
answer('webgpu', await probeWebGpu(gpuName));
// Dawn would keep the process alive.
process.exit(0);
