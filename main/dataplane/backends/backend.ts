import type { BackendIdentity } from '../../../common/trigger/trigger.js';
import type { Pipeline } from '../pipeline.js';

export interface BatchWork {
  readonly input: Uint32Array;
  readonly scratchWords: number;
  /** The back end writes here. */
  readonly results: Uint32Array;
}

/** The part of a pipeline that a back end runs. */
export type Kernels = Pick<Pipeline, 'name' | 'histograms' | 'createGpuProgram' | 'createCpuKernel' | 'recipe'>;

/** Where a pipeline's kernels run. A rejected promise means that the device is lost. */
export interface Backend {
  readonly identity: BackendIdentity;
  /** Later batches run this pipeline, and their histograms end up in `totals`. Nothing may be in flight or undrained. */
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
  dispose(): void;
  /** Await it after `dispose`: cutting a thread off inside Dawn ends the process. */
  whenEnded?(): Promise<void>;
}
