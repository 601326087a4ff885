import { bestAdapter, createInstance, HOST_MEMORY_EXTENSION, type VulkanAdapter } from './adapters.js';
import { created, type Handle, loadVulkan, type VulkanCalls } from './api.js';
import { info, structure } from './structures.js';

/** More batches than this at once only wait for each other. */
const MAX_QUEUES = 8;
const FEATURE_COUNT = 55;

type Creator = Extract<keyof VulkanCalls, `create${string}`> | 'allocateMemory';
type Destroyer = Extract<keyof VulkanCalls, `destroy${string}`> | 'freeMemory';

/** An open GPU, with its compute queues and every object that has been made on it. */
export class VulkanDevice {
  readonly vk: VulkanCalls = loadVulkan().vk;
  readonly handle: Handle;
  readonly queues: Handle[];
  private readonly objects = new Map<Handle, Destroyer>();

  /** Undefined if the best adapter is a software driver, and that is not allowed. Throws with the reason if there is none. */
  static open(allowSoftware: boolean): VulkanDevice | undefined {
    const instance = createInstance();
    let device: VulkanDevice | undefined;
    try {
      const adapter = bestAdapter(instance);
      if (allowSoftware || !adapter.software) device = new VulkanDevice(instance, adapter);
    } finally {
      if (!device) loadVulkan().vk.destroyInstance(instance, null);
    }
    return device;
  }

  private constructor(
    private readonly instance: Handle,
    readonly adapter: VulkanAdapter,
  ) {
    const { family } = adapter.queues;
    const count = Math.min(MAX_QUEUES, adapter.queues.count);
    const queues = info('deviceQueue', 0, family, count, new Float32Array(count).fill(1));
    const extensions = adapter.hostAlignmentBytes === undefined ? [] : [HOST_MEMORY_EXTENSION];
    // The first feature keeps accesses inside their buffers, as WGSL promises.
    const features = new Uint32Array(FEATURE_COUNT).fill(1, 0, 1);
    const names = extensions.length > 0 ? structure(extensions) : null;
    const request = info('device', 0, 1, queues, 0, null, extensions.length, names, features);
    this.handle = created('vkCreateDevice', (handle) => this.vk.createDevice(adapter.handle, request, null, handle));
    this.queues = Array.from({ length: count }, (_, queue) =>
      created('vkGetDeviceQueue', (handle) => this.vk.getDeviceQueue(this.handle, family, queue, handle)),
    );
  }

  /** The object lasts until `destroy` or `close`. */
  create(creator: Creator, destroyer: Destroyer, request: Buffer): Handle {
    const { vk, handle: device } = this;
    const object = created(creator, (handle) =>
      creator === 'createComputePipelines'
        ? vk[creator](device, null, 1, request, null, handle)
        : vk[creator](device, request, null, handle),
    );
    this.objects.set(object, destroyer);
    return object;
  }

  /** The GPU must be done with them. */
  destroy(...objects: Handle[]): void {
    for (const object of objects) {
      const destroyer = this.objects.get(object);
      if (destroyer) this.vk[destroyer](this.handle, object, null);
      this.objects.delete(object);
    }
  }

  /** The GPU must be idle, or lost. */
  close(): void {
    this.destroy(...[...this.objects.keys()].reverse());
    this.vk.destroyDevice(this.handle, null);
    this.vk.destroyInstance(this.instance, null);
  }
}
