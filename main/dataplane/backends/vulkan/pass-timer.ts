import { check, type Handle, VK } from './api.js';
import type { Commands } from './commands.js';
import type { VulkanDevice } from './device.js';
import { info } from './structures.js';

/** Timestamps before the first pass of one batch, and after each. */
export class PassTimer {
  private readonly pool: Handle;

  constructor(
    private readonly device: VulkanDevice,
    private readonly passes: number,
  ) {
    const request = info('queryPool', 0, VK.timestampQuery, passes + 1, 0);
    this.pool = device.create('createQueryPool', 'destroyQueryPool', request);
  }

  begin(commands: Commands): void {
    this.device.vk.cmdResetQueryPool(commands.handle, this.pool, 0, this.passes + 1);
    this.endPass(commands, -1);
  }

  endPass(commands: Commands, pass: number): void {
    this.device.vk.cmdWriteTimestamp(commands.handle, VK.stage.bottom, this.pool, pass + 1);
  }

  /** Each pass's nanoseconds, once the batch has run. */
  finish(periodNs: number): number[] {
    const { vk, handle } = this.device;
    const ticks = new BigInt64Array(this.passes + 1);
    const flags = VK.queryResult64Bits;
    check(vk.getQueryPoolResults(handle, this.pool, 0, ticks.length, ticks.byteLength, ticks, 8, flags), 'timestamps');
    this.device.destroy(this.pool);
    return Array.from({ length: this.passes }, (_, pass) => periodNs * Number(ticks[pass + 1] - ticks[pass]));
  }
}
