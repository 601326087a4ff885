import { messageOf } from '../../../../common/text/errors.js';
import { keepLoaded, probeDrivers, switchToSwiftShader } from '../gpu/vulkan-drivers.js';
import { VULKAN_LOADER } from './api.js';
import { VulkanDevice } from './device.js';
import { VulkanBackend } from './vulkan-backend.js';

/** A hardware GPU; failing that, if allowed, a software driver; else the reason why there is none. */
export async function openVulkan(allowSoftware: boolean): Promise<VulkanBackend | string> {
  const probe = await probeDrivers();
  if (probe && probe.vulkan.adapter !== 'hardware') {
    const problem = probe.vulkan.problem || 'The only Vulkan driver is a software one';
    if (!allowSoftware) return problem;
    // Both back ends take the same software driver, so that they can work side by side.
    const isSwitched = probe.adapter !== 'software' && switchToSwiftShader();
    if (!isSwitched && probe.vulkan.adapter === 'none') return problem;
  }
  try {
    // A driver's threads outlive the thread that opened it.
    keepLoaded(VULKAN_LOADER);
    const device = VulkanDevice.open(allowSoftware);
    return device ? new VulkanBackend(device) : 'The only Vulkan driver is a software one';
  } catch (error) {
    return messageOf(error);
  }
}
