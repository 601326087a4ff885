import { messageOf } from '../../../../common/text/errors.js';
import { loadKoffi } from '../../../runtime/native.js';
import { driverFailure, type GpuProblem, NO_DRIVER, NO_KOFFI, NOT_LINUX } from '../gpu/problems.js';
import { chooseDriver, keepLoaded } from '../gpu/vulkan-drivers.js';
import { VULKAN_LOADER } from './api.js';
import { VulkanDevice } from './device.js';
import { VulkanBackend } from './vulkan-backend.js';

/** A hardware GPU; failing that, if allowed, a software driver; else why there is none. */
export async function openVulkan(allowSoftware: boolean): Promise<VulkanBackend | GpuProblem> {
  if (process.platform !== 'linux') return NOT_LINUX;
  if (!loadKoffi()) return NO_KOFFI;
  const problem = await chooseDriver('vulkan', allowSoftware);
  if (problem) return problem;
  try {
    // A driver's threads outlive the thread that opened it.
    keepLoaded(VULKAN_LOADER);
    const device = VulkanDevice.open(allowSoftware);
    return device ? new VulkanBackend(device) : NO_DRIVER;
  } catch (error) {
    return driverFailure(messageOf(error));
  }
}
