import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { BackendIdentity } from '../../../../common/trigger/trigger.js';
import { nowMs } from '../../../runtime/clock.js';
import { Fifo } from '../../../runtime/fifo.js';
import type { BatchWork, DirectPath, DirectWork, GpuKernelBackend, HostTimes, Kernels, PassTime } from '../backend.js';
import { addSums, checkBinCount } from '../gpu/sums.js';
import { USUAL_SUBGROUP_WIDTH, workgroupSizeFor } from '../gpu/workgroups.js';
import { DeviceLostError } from './api.js';
import { type AdoptedMemory, adoptMemory } from './buffers.js';
import { BARRIER, Commands } from './commands.js';
import type { VulkanDevice } from './device.js';
import { VulkanLane } from './lane.js';
import { PassTimer } from './pass-timer.js';
import { createLayouts, type Layouts, translateProgram, VulkanProgram } from './program.js';

/** A caller that awaits its work gets it without delay for this long, and then by a timer. */
const EAGER_MS = 3;
/** A GPU that is still at work after this long has hung, and its memory is left to it. */
const CLOSING_MS = 30_000;

/** The memory that hung GPUs may still read. */
const leftBehind: unknown[] = [];

/** Runs a pipeline's WGSL through Vulkan itself, with a queue for each batch in flight. */
export class VulkanBackend implements GpuKernelBackend, DirectPath {
  readonly identity: BackendIdentity;
  readonly direct: DirectPath = this;
  readonly queues: number;
  workgroupSize: number | undefined;
  hostMs: HostTimes | undefined;
  private readonly layouts: Layouts;
  private readonly lanes: VulkanLane[] = [];
  private readonly freeLanes = new Fifo<VulkanLane>();
  private readonly busyLanes = new Fifo<VulkanLane>();
  private readonly busyWork = new Fifo<DirectWork>();
  /** For loading and draining. */
  private readonly commands: Commands;
  private readonly adopted = new Map<ArrayBufferLike, AdoptedMemory | undefined>();
  private program: VulkanProgram | undefined;
  /** Which of the program's sums new batches fill. */
  private side = 0;
  /** The sums on the other side go to the host once this many more batches have ended. */
  private batchesBeforeDrain = 0;
  private drainStep: 'none' | 'waiting' | 'copying' = 'none';
  private fault: Error | undefined;
  private ended: Promise<void> | undefined;

  constructor(readonly device: VulkanDevice) {
    const { name, software } = device.adapter;
    this.identity = { kind: 'gpu', api: 'vulkan', adapter: name, software };
    this.queues = device.queues.length;
    this.layouts = createLayouts(device);
    this.commands = new Commands(device, device.queues[this.queues - 1]);
  }

  async load(pipeline: Kernels, totals: Float64Array): Promise<void> {
    checkBinCount(pipeline, totals);
    const { name, software, subgroupWidth } = this.device.adapter;
    // A software driver's width matters to no one, and tests should run the kernels as most GPUs do.
    const width = software ? USUAL_SUBGROUP_WIDTH : subgroupWidth;
    const translated = await translateProgram(
      pipeline,
      ({ workgroupSubgroups }) => this.workgroupSize ?? workgroupSizeFor(width, workgroupSubgroups),
      name === 'SwiftShader',
    );
    if (this.fault) return;
    try {
      const program = new VulkanProgram(this.device, this.layouts, translated, totals, this.commands);
      this.program?.destroy();
      this.program = program;
      await this.until(() => !this.commands.isRunning());
    } catch (error) {
      if (error instanceof DeviceLostError) this.fault ??= error;
      else if (error !== this.fault) throw error;
    }
  }

  adopt(memory: ArrayBufferLike): void {
    if (!this.fault && !this.adopted.has(memory)) this.adopted.set(memory, adoptMemory(this.device, memory));
  }

  forgetAdopted(): void {
    if (this.fault) return;
    for (const pinned of this.adopted.values()) if (pinned) this.device.destroy(pinned.handle, pinned.memory);
    this.adopted.clear();
  }

  prepareQueues(): void {
    if (this.fault || !this.program) return;
    try {
      while (this.lanes.length < this.queues) this.freeLanes.push(this.newLane());
      for (const lane of this.lanes) lane.bind(this.program);
    } catch (error) {
      this.fault = error as Error;
    }
  }

  begin(work: DirectWork, timer?: PassTimer): void {
    const program = this.usable();
    const { hostMs } = this;
    try {
      const lane = this.freeLanes.shift() ?? this.newLane();
      const startMs = hostMs ? nowMs() : 0;
      lane.upload(program, work);
      const uploadedMs = hostMs ? nowMs() : 0;
      lane.submit(program, this.side, work, timer);
      this.busyLanes.push(lane);
      this.busyWork.push(work);
      if (!hostMs) return;
      hostMs.upload += uploadedMs - startMs;
      hostMs.submit += nowMs() - uploadedMs;
    } catch (error) {
      throw (this.fault = error as Error);
    }
  }

  collect(): boolean {
    if (this.fault) throw this.fault;
    try {
      let hasEnded = false;
      while (this.busyLanes.first?.commands.isRunning() === false) {
        this.finishOldest();
        hasEnded = true;
      }
      if (this.drainStep === 'waiting' && this.batchesBeforeDrain <= 0) this.copySums();
      if (this.drainStep !== 'copying' || this.commands.isRunning()) return hasEnded;
      const { totals, drainedSums } = this.usable();
      addSums(totals, drainedSums.words);
      this.drainStep = 'none';
      return true;
    } catch (error) {
      throw (this.fault = error as Error);
    }
  }

  beginDrain(): void {
    this.usable();
    this.side = 1 - this.side;
    this.batchesBeforeDrain = this.busyLanes.length;
    this.drainStep = 'waiting';
  }

  get isDraining(): boolean {
    return this.drainStep !== 'none';
  }

  async run({ input, scratchWords, results }: BatchWork, timer?: PassTimer): Promise<void> {
    let isDone = false;
    const sizes = { inputWords: input.length, scratchWords, resultWords: results.length };
    this.begin({ input, results, resultRoom: results, ...sizes, finish: () => void (isDone = true) }, timer);
    await this.until(() => isDone);
  }

  async timePasses(batch: BatchWork): Promise<PassTime[]> {
    const periodNs = this.device.adapter.timestampPeriodNs;
    if (periodNs === undefined) return [];
    const { passes } = this.usable();
    const timer = new PassTimer(this.device, passes.length);
    await this.run(batch, timer);
    return timer.finish(periodNs).map((durationNs, pass) => ({ entryPoint: passes[pass].entryPoint, durationNs }));
  }

  async drain(): Promise<void> {
    while (this.isDraining) await this.until(() => !this.isDraining);
    this.beginDrain();
    await this.until(() => !this.isDraining);
  }

  dispose(): void {
    this.fault ??= new Error('The back end is closed');
    this.ended ??= this.close();
  }

  whenEnded(): Promise<void> {
    return this.ended ?? Promise.resolve();
  }

  private usable(): VulkanProgram {
    if (this.fault) throw this.fault;
    if (!this.program) throw new Error('No pipeline is loaded');
    return this.program;
  }

  private newLane(): VulkanLane {
    const { device, lanes } = this;
    const lane = new VulkanLane(device, this.layouts, device.queues[lanes.length % this.queues], this.adopted);
    lanes.push(lane);
    return lane;
  }

  private finishOldest(): void {
    const { hostMs } = this;
    const lane = this.busyLanes.shift()!;
    const work = this.busyWork.shift()!;
    const startMs = hostMs ? nowMs() : 0;
    lane.readBack(this.usable(), work);
    if (hostMs) hostMs.readBack += nowMs() - startMs;
    this.freeLanes.push(lane);
    if (this.drainStep === 'waiting') this.batchesBeforeDrain--;
    work.finish();
  }

  private copySums(): void {
    const { commands } = this;
    const { sums, drainedSums } = this.usable();
    const { handle, bytes } = sums[1 - this.side];
    commands.begin();
    commands.barrier(BARRIER.passToCopy);
    commands.copy(handle, 0, drainedSums.handle, 0, bytes);
    commands.barrier(BARRIER.copyToCopy);
    commands.clear(handle, bytes);
    commands.barrier(BARRIER.copyToPass);
    commands.barrier(BARRIER.copyToHost);
    commands.submit();
    this.drainStep = 'copying';
  }

  private async until(isDone: () => boolean): Promise<void> {
    for (const startMs = nowMs(); this.collect(), !isDone();) {
      await (nowMs() - startMs < EAGER_MS ? nextTurn() : sleep(1));
    }
  }

  private async close(): Promise<void> {
    const all = [this.commands, ...this.lanes.map(({ commands }) => commands)];
    for (let waitedMs = 0; all.some(isAtWork); waitedMs += 5) {
      if (waitedMs >= CLOSING_MS) return void leftBehind.push(this);
      await sleep(5);
    }
    this.device.close();
    this.adopted.clear();
  }
}

/** A lost device does no more work. */
function isAtWork(commands: Commands): boolean {
  try {
    return commands.isRunning();
  } catch {
    return false;
  }
}
