import {
  type Backend,
  type BatchWork,
  type GpuKernelBackend,
  type HostTimes,
  isGpuKernelBackend,
} from '../main/dataplane/backends/backend.js';
import { nowMs } from '../main/runtime/clock.js';
import type { EventBuilder, Pipeline } from '../main/dataplane/pipeline.js';

const NS_PER_MS = 1e6;
/** The shortest counts, as for the CUDA baselines. */
const KERNEL_REPEATS = { hardware: 9, software: 1 };
const RAISING_CLOCK = { durationMs: 500, batchesInFlight: 4 };

/** All for one unit of the benchmark's work, such as an event. */
export interface Profile {
  /** By pass, without copies. On a GPU, from timestamp queries around the run's largest batch. */
  kernelNs: Record<string, number>;
  /** By stage, on the trigger's thread. */
  hostNs: Record<string, number>;
  inputBytes: number;
  resultBytes: number;
}

export const totalNs = (times: Record<string, number>): number => Object.values(times).reduce((sum, ns) => sum + ns, 0);

/**
 * Keeps a GPU busy until its clock is up. A driver lowers the clock of a GPU that is mostly idle, that of an H100 to a
 * sixth, and raises it for a second or two after heavy use. Under CUDA it stays high.
 */
export async function raiseClock(backend: GpuKernelBackend, batch: BatchWork): Promise<void> {
  const endMs = nowMs() + (backend.identity.software ? 0 : RAISING_CLOCK.durationMs);
  const keepBusy = async (): Promise<void> => {
    while (nowMs() < endMs) await backend.run(batch);
  };
  await Promise.all(Array.from({ length: RAISING_CLOCK.batchesInFlight }, keepBusy));
}

/** Each pass's shortest time for this batch, with the pipeline that the back end has loaded. */
export async function passTimesNs(backend: GpuKernelBackend, batch: BatchWork): Promise<Record<string, number>> {
  const shortest: Record<string, number> = {};
  for (let repeat = 0; repeat < KERNEL_REPEATS[backend.identity.software ? 'software' : 'hardware']; repeat++) {
    const sums: Record<string, number> = {};
    for (const { entryPoint, durationNs } of await backend.timePasses(batch)) {
      sums[entryPoint] = (sums[entryPoint] ?? 0) + durationNs;
    }
    for (const [name, ns] of Object.entries(sums)) shortest[name] = Math.min(shortest[name] ?? Infinity, ns);
  }
  return shortest;
}

/** Puts clocks around the stages of one run, which must use its `pipeline`. */
export class Profiler {
  readonly pipeline: Pipeline;
  largestBatch: BatchWork = { input: new Uint32Array(0), scratchWords: 0, results: new Uint32Array(0) };
  private readonly spentMs = { build: 0, kernel: 0 };
  private readonly words = { input: 0, results: 0 };
  private readonly gpuHostMs: HostTimes = { upload: 0, submit: 0, readBack: 0 };

  constructor(
    plain: Pipeline,
    private readonly backend: Backend,
  ) {
    if (isGpuKernelBackend(backend)) backend.hostMs = this.gpuHostMs;
    const clocked: Partial<Pipeline> = {
      createBuilder: (histograms) => this.watch(plain.createBuilder(histograms)),
      createCpuKernel: () => this.clocked('kernel', plain.createCpuKernel()),
    };
    this.pipeline = Object.assign(Object.create(plain) as Pipeline, clocked);
  }

  /** `units`: the work that the run did. */
  async finish(units: number): Promise<Profile> {
    const { backend, spentMs, words, largestBatch } = this;
    const scaled = (times: Record<string, number>, factor: number): Record<string, number> =>
      Object.fromEntries(Object.entries(times).map(([name, time]) => [name, time * factor]));
    const bytes = { inputBytes: (4 * words.input) / units, resultBytes: (4 * words.results) / units };
    const hostMs: Record<string, number> = { build: spentMs.build };
    if (!isGpuKernelBackend(backend)) {
      const kernelNs = scaled({ kernel: spentMs.kernel }, NS_PER_MS / units);
      return { kernelNs, hostNs: scaled(hostMs, NS_PER_MS / units), ...bytes };
    }
    Object.assign(hostMs, this.gpuHostMs);
    backend.hostMs = undefined;
    const batchUnits = (units * largestBatch.input.length) / words.input;
    await raiseClock(backend, largestBatch);
    const kernelNs = scaled(await passTimesNs(backend, largestBatch), 1 / batchUnits);
    return { kernelNs, hostNs: scaled(hostMs, NS_PER_MS / units), ...bytes };
  }

  private clocked<Values extends unknown[], Result>(
    stage: 'build' | 'kernel',
    step: (...values: Values) => Result,
  ): (...values: Values) => Result {
    return (...values) => {
      const startMs = nowMs();
      const result = step(...values);
      this.spentMs[stage] += nowMs() - startMs;
      return result;
    };
  }

  private watch(builder: EventBuilder): EventBuilder {
    const open = this.clocked('build', builder.open.bind(builder));
    const close = this.clocked('build', builder.close.bind(builder));
    let room: Uint32Array;
    builder.accept = this.clocked('build', builder.accept.bind(builder));
    builder.open = (batch) => {
      room = batch.words;
      open(batch);
    };
    builder.close = () => {
      const shape = close();
      const { inputWords, scratchWords, resultWords, lent } = shape;
      this.words.input += inputWords;
      this.words.results += resultWords;
      if (inputWords > this.largestBatch.input.length) {
        const input = (lent?.words ?? room).slice(0, inputWords);
        this.largestBatch = { input, scratchWords, results: new Uint32Array(resultWords) };
      }
      return shape;
    };
    return builder;
  }
}
