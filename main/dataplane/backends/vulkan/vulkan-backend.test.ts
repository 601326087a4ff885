import { getHeapSpaceStatistics, GCProfiler } from 'node:v8';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { PiecedInput } from '../../pieced-input.js';
import { allocateWords } from '../../words.js';
import type { BatchWork, DirectWork, Kernels } from '../backend.js';
import { openBackend } from '../open-backend.js';
import type { VulkanBackend } from './vulkan-backend.js';

const BINS = 16;

/** The input is a count and that many values. Each goes through the scratch buffer, and is tripled and histogrammed. */
const CODE = `
@compute @workgroup_size(WORKGROUP_SIZE)
fn keep(@builtin(global_invocation_id) id: vec3u) {
  if (id.x < input[0]) { scratch[id.x] = input[1 + id.x]; }
}
@compute @workgroup_size(WORKGROUP_SIZE)
fn triple(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= input[0]) { return; }
  let value = scratch[input[0] - 1 - id.x];
  results[input[0] - 1 - id.x] = conditions[0] * value;
  add_to_bin(0u, value % ${BINS}u, 1u);
}`;

function kernels(code = CODE): Kernels {
  return {
    name: 'tripling',
    histograms: [
      { id: 'values', kind: 'values', group: '', title: '', x: { title: '', bins: BINS, min: 0, max: BINS } },
    ],
    createGpuProgram: () => ({
      code,
      conditions: Uint32Array.of(3),
      passes: ['keep', 'triple'].map((entryPoint) => ({ entryPoint, invocations: [{ word: 0 }, 1] })),
    }),
    createCpuKernel: () => expect.unreachable(),
  };
}

async function loaded(): Promise<{ backend: VulkanBackend; totals: Float64Array }> {
  const backend = (await openBackend('vulkan')) as VulkanBackend;
  onTestFinished(() => {
    backend.dispose();
    return backend.whenEnded();
  });
  const totals = new Float64Array(BINS);
  await backend.load(kernels(), totals);
  return { backend, totals };
}

function batchOf(values: number, seed: number, input = new Uint32Array(1 + values)): BatchWork {
  input[0] = values;
  for (let at = 1; at <= values; at++) input[at] = Math.imul(at + 1000 * seed, 2_654_435_761) >>> 8;
  return { input, scratchWords: values, results: new Uint32Array(values) };
}

const wrongResults = ({ input, results }: BatchWork): number =>
  results.filter((result, at) => result !== 3 * input[1 + at]).length;

function sumsOf(batches: BatchWork[]): number[] {
  const sums = new Array<number>(BINS).fill(0);
  for (const { input } of batches) for (const value of input.subarray(1)) sums[value % BINS]++;
  return sums;
}

function directWork(batch: BatchWork, finish: () => void, pieces?: PiecedInput): DirectWork {
  const { input, results } = batch;
  return { ...batch, pieces, inputWords: input.length, resultRoom: results, resultWords: results.length, finish };
}

const NEVER_SET = new Int32Array(new SharedArrayBuffer(4));
const leaveCoreToDriver = (): void => void Atomics.wait(NEVER_SET, 0, 0, 1);

function collectUntil(backend: VulkanBackend, isDone: () => boolean): void {
  for (backend.collect(); !isDone(); backend.collect()) leaveCoreToDriver();
}

describe.runIf(process.platform === 'linux')('the Vulkan back end', () => {
  test('grows its buffers for a large batch, and goes on with small ones', async () => {
    const { backend, totals } = await loaded();
    // The large one exceeds every buffer's first size.
    const batches = [batchOf(100, 1), batchOf(1_200_000, 2), batchOf(0, 3), batchOf(7, 4)];
    for (const batch of batches) await backend.run(batch);
    await backend.drain();
    expect(batches.map(wrongResults)).toEqual([0, 0, 0, 0]);
    expect([...totals]).toEqual(sumsOf(batches));
  });

  test('with many batches in flight, each drain brings exactly those begun before it', async () => {
    const { backend, totals } = await loaded();
    const [begun, finished]: BatchWork[][] = [[], []];
    const begin = (count: number): void => {
      for (let left = count; left > 0; left--) {
        const batch = batchOf(1 + ((977 * begun.length) % 3000), begun.length);
        backend.begin(directWork(batch, () => finished.push(batch)));
        begun.push(batch);
      }
    };
    for (const [before, after] of [
      [9, 3],
      [0, 5],
      [4, 0],
      [0, 0],
      [1, 11],
      [2, 0],
    ]) {
      begin(before);
      const expected = sumsOf(begun);
      backend.beginDrain();
      begin(after);
      collectUntil(backend, () => !backend.isDraining);
      expect([...totals]).toEqual(expected);
    }
    expect(finished.map((batch) => begun.indexOf(batch))).toEqual([...begun.keys()]);
    expect(begun.filter(wrongResults)).toEqual([]);
  });

  test('names the fault of a shader that does not compile, and keeps the pipeline that it had', async () => {
    const { backend } = await loaded();
    const broken = kernels(CODE.replace('conditions[0]', 'misspelt[0]'));
    await expect(backend.load(broken, new Float64Array(BINS))).rejects.toThrow(
      /tripling shader does not compile.*misspelt/s,
    );
    const batch = batchOf(10, 1);
    await backend.run(batch);
    expect(wrongResults(batch)).toBe(0);
  });

  test.each(['queueSubmit', 'getFenceStatus'])(
    'a loss that %s reports while loading fails the next batch',
    async (call) => {
      const { backend, totals } = await loaded();
      const { vk } = backend.device;
      vi.spyOn(vk, call).mockReturnValueOnce(-4);
      await backend.load(kernels(), totals);
      await expect(backend.run(batchOf(10, 1))).rejects.toThrow('the device is lost');
    },
  );

  test('when disposed of with work in flight, rejects that work and closes the device only after it', async () => {
    const { backend } = await loaded();
    const { vk } = backend.device;
    const { getFenceStatus } = vk;
    // However quick the driver, the batches do not end until the test says so.
    const held = vi.spyOn(vk, 'getFenceStatus').mockReturnValue(1);
    const close = vi.spyOn(backend.device, 'close');
    const work = [backend.run(batchOf(50_000, 1)), backend.run(batchOf(50_000, 2)), backend.drain()];
    backend.dispose();
    const closed = { status: 'rejected', reason: new Error('The back end is closed') };
    expect(await Promise.allSettled(work)).toEqual([closed, closed, closed]);
    expect(close).not.toHaveBeenCalled();
    held.mockImplementation(getFenceStatus);
    await backend.whenEnded();
    expect(close).toHaveBeenCalledOnce();
  });

  test.each([
    ['adopted memory', 2, false],
    ['pieces that are copied', 0, true],
    ['pieces of adopted memory', 2, true],
    ['pieces of both kinds', 1, true],
  ])('%s give the same results as a copy', async (_, adoptedCount, isPieced) => {
    const { backend, totals } = await loaded();
    const memories = [0, 1].map(() => allocateWords(40_000, true));
    for (const { buffer } of memories.slice(0, adoptedCount)) backend.adopt(buffer);
    // It begins neither at the memory's start nor on a page.
    const batch = batchOf(30_000, 1, isPieced ? undefined : memories[0].subarray(1237, 1237 + 30_001));
    const pieces = isPieced ? new PiecedInput() : undefined;
    if (pieces) {
      pieces.headWords = 5;
      pieces.head.set(batch.input.subarray(0, pieces.headWords));
      // More pieces in a row from one memory than one command copies, and they lie there in reverse order.
      for (let at = pieces.headWords; at < batch.input.length;) {
        const piece = batch.input.subarray(at, at + (pieces.count % 5 === 0 ? 700 : 3));
        const memory = memories[pieces.count < 100 ? 0 : pieces.count % 2].subarray(3);
        at += piece.length;
        memory.set(piece, 35_000 - at);
        pieces.add(memory, 35_000 - at, piece.length);
      }
    }
    let isDone = false;
    const work = directWork(batch, () => (isDone = true), pieces);
    backend.begin(pieces ? { ...work, input: new Uint32Array(0) } : work);
    collectUntil(backend, () => isDone);
    await backend.drain();
    backend.forgetAdopted();
    expect(wrongResults(batch)).toBe(0);
    expect([...totals]).toEqual(sumsOf([batch]));
  });

  test('once warm, begins and collects batches of adopted pieces without garbage', async (context) => {
    const { backend } = await loaded();
    context.skip(backend.device.adapter.hostAlignmentBytes === undefined, 'This driver adopts no memory');
    const batch = batchOf(600, 1, allocateWords(601, true));
    const pieces = new PiecedInput();
    [pieces.head[0], pieces.headWords] = [600, 1];
    for (const fromWord of [1, 301]) pieces.add(batch.input, fromWord, 300);
    backend.adopt(batch.input.buffer);
    let inFlight = 0;
    const work = directWork(batch, () => void inFlight--, pieces);
    const BATCHES = 400;
    const runBatches = (): void => {
      for (let begun = 0; begun < BATCHES || inFlight > 0; backend.collect()) {
        for (; begun < BATCHES && inFlight < 8; begun++, inFlight++) backend.begin(work);
        leaveCoreToDriver();
      }
    };
    const youngBytes = (): number =>
      getHeapSpaceStatistics().find((space) => space.space_name === 'new_space')!.space_used_size;
    const garbageBytes = (): number => {
      const profiler = new GCProfiler();
      profiler.start();
      const beforeBytes = youngBytes();
      runBatches();
      const madeBytes = youngBytes() - beforeBytes;
      return profiler.stop().statistics.length > 0 ? Infinity : madeBytes;
    };
    // The least of a few rounds, since the compiler and the collector work when they like. Counting takes 2 kB.
    const leastBytes = Math.min(...Array.from({ length: 5 }, garbageBytes));
    const SMALLEST_OBJECT_BYTES = 16;
    expect(leastBytes).toBeLessThan(SMALLEST_OBJECT_BYTES * BATCHES);
    expect(wrongResults(batch)).toBe(0);
  });
});
