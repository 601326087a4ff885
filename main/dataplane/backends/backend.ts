import type { BackendIdentity } from '../../../common/trigger/trigger.js';
import type { PiecedInput } from '../pieced-input.js';
import type { Pipeline } from '../pipeline.js';

export interface BatchWork {
  readonly input: Uint32Array;
  readonly scratchWords: number;
  /** The back end writes here. */
  readonly results: Uint32Array;
}

/** A batch as a `DirectPath` takes it. Reading `input` or `results` may allocate, so it does that only where it must. */
export interface DirectWork extends BatchWork {
  /** Stands for `input`. */
  readonly pieces?: PiecedInput;
  readonly inputWords: number;
  /** `results` are its first `resultWords`. */
  readonly resultRoom: Uint32Array;
  readonly resultWords: number;
  /** Called when the results are in. */
  finish(): void;
}

/** The way to a back end without promises, and so without garbage. A call that throws means that the device is lost. */
export interface DirectPath {
  /** How many batches the device can work on side by side. */
  readonly queues: number;
  /** After `load`: makes and binds the buffers of every queue now, rather than when a batch first needs them. */
  prepareQueues(): void;
  /** The device reads input from this memory where it lies, if it can, until `forgetAdopted`. */
  adopt(memory: ArrayBufferLike): void;
  /** Nothing may be in flight. */
  forgetAdopted(): void;
  begin(work: DirectWork): void;
  /** As `Backend.drain`, one at a time. It has ended when `isDraining` is false again. */
  beginDrain(): void;
  readonly isDraining: boolean;
  /** Finishes the batches that have ended, in order, and the drain. True if there was any. */
  collect(): boolean;
}

/** The part of a pipeline that a back end runs. */
export type Kernels = Pick<Pipeline, 'name' | 'histograms' | 'createGpuProgram' | 'createCpuKernel' | 'recipe'>;

/** Where a pipeline's kernels run. A rejected promise means that the device is lost. */
export interface Backend {
  readonly identity: BackendIdentity;
  /**
   * Later batches run this pipeline, and their histograms end up in `totals`. Nothing may be in flight or undrained.
   * A lost device does not fail here, but with the next batch, where its callers recover.
   */
  load(pipeline: Kernels, totals: Float64Array): Promise<void>;
  /** Several batches may be in flight. */
  run(batch: BatchWork): Promise<void>;
  /** Brings the totals up to date with every batch submitted so far: with all of them, or on failure with none. */
  drain(): Promise<void>;
  /** Only for one on other threads: how many batches keep them busy. */
  readonly parallelBatches?: number;
  /** Only for one on other threads: input in shared memory saves it a copy. */
  readonly readsInPlace?: boolean;
  /** Only for one on other threads: settles the runs that have ended, and says if there were any. */
  poll?(): boolean;
  readonly direct?: DirectPath;
  dispose(): void;
  /** Await it after `dispose`: cutting a thread off inside a driver ends the process. */
  whenEnded?(): Promise<void>;
}

/** What batches have cost the calling thread so far. */
export type HostTimes = Record<'upload' | 'submit' | 'readBack', number>;

export interface PassTime {
  entryPoint: string;
  durationNs: number;
}

/** What benchmarks and tests can do with a GPU on their own thread, through either API. */
export interface GpuKernelBackend extends Backend {
  /** Overrides the adapter's choice from the next `load` on. */
  workgroupSize: number | undefined;
  /** Times are added to it while it is set. */
  hostMs: HostTimes | undefined;
  /** Runs a batch, and gives each pass's time by the GPU's own clock; nothing if the adapter has none. */
  timePasses(batch: BatchWork): Promise<PassTime[]>;
}

export const isGpuKernelBackend = (backend: Backend): backend is GpuKernelBackend => 'timePasses' in backend;
