import { invocationCount } from '../../pipeline.js';
import { copyWords } from '../../words.js';
import type { DirectWork } from '../backend.js';
import { BINDINGS } from '../gpu/shader-source.js';
import { MAX_ROWS } from '../gpu/workgroups.js';
import { check, type Handle, loadVulkan, VK } from './api.js';
import { type AdoptedMemory, createBuffer, fitted, type VulkanBuffer } from './buffers.js';
import { BARRIER, Commands } from './commands.js';
import type { VulkanDevice } from './device.js';
import type { PassTimer } from './pass-timer.js';
import type { Layouts, VulkanProgram } from './program.js';
import { info, structure } from './structures.js';

/** Growing a buffer takes a millisecond or more, so they start large enough for a trigger's batches. */
const FIRST_BYTES = { device: 2 ** 22, host: 2 ** 20 };
const SIDES = 2;

/** Rounds up without a fraction on the way, which is garbage until the code has been optimised. */
const groupsFor = (count: number, size: number): number => (count - (count % size)) / size + (count % size > 0 ? 1 : 0);

export type AdoptedMemories = ReadonlyMap<ArrayBufferLike, AdoptedMemory | undefined>;

/** The buffers and commands of one batch in flight. Once they have grown to fit, a batch allocates nothing. */
export class VulkanLane {
  readonly commands: Commands;
  private staging: VulkanBuffer;
  private input: VulkanBuffer;
  private scratch: VulkanBuffer;
  private results: VulkanBuffer;
  private readback: VulkanBuffer;
  /** One for each of the program's `sums`. */
  private readonly sets: BigUint64Array[];
  private bound: VulkanProgram | undefined;
  private readonly memcpy = loadVulkan().memcpy;

  constructor(
    private readonly device: VulkanDevice,
    private readonly layouts: Layouts,
    queue: Handle,
    private readonly adopted: AdoptedMemories,
  ) {
    this.commands = new Commands(device, queue);
    [this.staging, this.readback] = [0, 1].map(() => createBuffer(device, FIRST_BYTES.host, 'host'));
    [this.input, this.scratch, this.results] = [0, 1, 2].map(() => createBuffer(device, FIRST_BYTES.device, 'device'));
    const sizes = structure([VK.storageBufferDescriptor, SIDES * BINDINGS.length]);
    const poolRequest = info('descriptorPool', 0, SIDES, 1, sizes);
    const pool = device.create('createDescriptorPool', 'destroyDescriptorPool', poolRequest);
    const request = info('descriptorSetAllocation', pool, 1, BigUint64Array.of(layouts.set));
    this.sets = Array.from({ length: SIDES }, () => {
      const set = new BigUint64Array(1);
      check(device.vk.allocateDescriptorSets(device.handle, request, set), 'vkAllocateDescriptorSets');
      return set;
    });
  }

  /** The first half of a submission: memory that the GPU cannot read where it lies is copied here. */
  upload(program: VulkanProgram, work: DirectWork): void {
    this.fit(program, work);
    this.commands.begin();
    const { pieces } = work;
    if (!pieces) return this.place(work.input, 0, work.inputWords, 0);
    this.place(pieces.head, 0, pieces.headWords, 0);
    for (let piece = 0, at = pieces.headWords; piece < pieces.count; at += pieces.lengths[piece++]) {
      this.place(pieces.memories[piece], pieces.fromWords[piece], pieces.lengths[piece], at);
    }
  }

  /** The batch fills `program.sums[side]`. */
  submit(program: VulkanProgram, side: number, work: DirectWork, timer?: PassTimer): void {
    const { commands, results } = this;
    const { vk } = this.device;
    const resultBytes = 4 * Math.max(1, work.resultWords);
    const header = work.pieces ? work.pieces.head : work.input;
    commands.clear(results.handle, resultBytes);
    commands.barrier(BARRIER.copyToPass);
    timer?.begin(commands);
    vk.cmdBindDescriptorSets(
      commands.handle,
      VK.computeBindPoint,
      this.layouts.pipeline,
      0,
      1,
      this.sets[side],
      0,
      null,
    );
    for (let pass = 0; pass < program.passes.length; pass++) {
      const { pipeline, invocations } = program.passes[pass];
      const columns = groupsFor(invocationCount(invocations[0], header), program.workgroupSize);
      const rows = invocationCount(invocations[1], header);
      vk.cmdBindPipeline(commands.handle, VK.computeBindPoint, pipeline);
      vk.cmdDispatch(commands.handle, columns, Math.min(rows, MAX_ROWS), groupsFor(rows, MAX_ROWS));
      commands.barrier(pass < program.passes.length - 1 ? BARRIER.passToPass : BARRIER.passToCopy);
      timer?.endPass(commands, pass);
    }
    commands.copy(results.handle, 0, this.readback.handle, 0, resultBytes);
    commands.barrier(BARRIER.copyToHost);
    commands.submit();
  }

  /** Once the commands have run. */
  readBack({ copyResults }: VulkanProgram, work: DirectWork): void {
    const { words } = this.readback;
    const { resultRoom, resultWords } = work;
    if (copyResults) copyResults(work.input, words.subarray(0, resultWords), work.results);
    else if (resultWords > resultRoom.length) throw new RangeError(`there is no room for ${resultWords} result words`);
    else if (resultWords > 0) this.memcpy(resultRoom, words, 4 * resultWords);
  }

  private place(memory: Uint32Array, fromWord: number, words: number, toWord: number): void {
    const adopted = this.adopted.get(memory.buffer);
    if (adopted) {
      const fromByte = adopted.offsetBytes + memory.byteOffset + 4 * fromWord;
      return this.commands.copy(adopted.handle, fromByte, this.input.handle, 4 * toWord, 4 * words);
    }
    copyWords(memory, fromWord, this.staging.words, toWord, words);
    this.commands.copy(this.staging.handle, 4 * toWord, this.input.handle, 4 * toWord, 4 * words);
  }

  private fit(program: VulkanProgram, work: DirectWork): void {
    const { device, input, scratch, results } = this;
    this.staging = fitted(device, this.staging, 4 * this.stagedWords(work));
    this.readback = fitted(device, this.readback, 4 * work.resultWords);
    this.input = fitted(device, input, 4 * work.inputWords);
    this.scratch = fitted(device, scratch, 4 * work.scratchWords);
    this.results = fitted(device, results, 4 * work.resultWords);
    if (program !== this.bound || input !== this.input || scratch !== this.scratch || results !== this.results) {
      this.bind(program);
    }
  }

  /** Up to the last word that has to be copied. */
  private stagedWords(work: DirectWork): number {
    const { pieces, inputWords } = work;
    if (!pieces) return this.adopted.get(work.input.buffer) ? 0 : inputWords;
    for (let piece = 0; piece < pieces.count; piece++) {
      if (!this.adopted.get(pieces.memories[piece].buffer)) return inputWords;
    }
    return pieces.headWords;
  }

  bind(program: VulkanProgram): void {
    this.bound = program;
    this.sets.forEach(([set], side) => {
      const buffers = [this.input, program.conditions, this.scratch, this.results, program.sums[side], program.axes];
      buffers.forEach(({ handle }, binding) => {
        const whole = structure([handle, 0n, VK.wholeSize]);
        const write = info('writeDescriptorSet', set, binding, 0, 1, VK.storageBufferDescriptor, null, whole, null);
        this.device.vk.updateDescriptorSets(this.device.handle, 1, write, 0, null);
      });
    });
  }
}
