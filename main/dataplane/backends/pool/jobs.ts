import type { MessagePort } from 'node:worker_threads';
import type { HistogramSpec } from '../../../../common/histograms/histogram.js';
import type { BackendIdentity, GpuApi } from '../../../../common/trigger/trigger.js';
import type { GpuProgram, Recipe } from '../../pipeline.js';

/** A slot holds one batch: whether it is done, then its input and its results, each on 8 bytes. */
export const SLOT_HEADER_WORDS = 2;
export const resultsAt = (inputWords: number): number => SLOT_HEADER_WORDS + inputWords + (inputWords % 2);

export interface WorkerStart {
  /** Undefined for the CPU. */
  api: GpuApi | undefined;
  /** Counts the jobs sent, so that the worker can wait for the next. */
  wakeCount: Int32Array;
  port: MessagePort;
}

export interface LoadJob {
  kind: 'load';
  name: string;
  histograms: readonly HistogramSpec[];
  /** Each drain adds to these; the pool takes them out again. */
  drained: Float64Array;
  gpu?: GpuProgram;
  recipe?: Recipe;
}

export interface RunJob {
  kind: 'run';
  slot: number;
  /** Only if the slot is new or has grown. */
  memory?: SharedArrayBuffer;
  /** A large input that lies in shared memory already is read in place, and the slot holds none. */
  input?: Uint32Array;
  inputWords: number;
  scratchWords: number;
  resultWords: number;
}

export type Job = LoadJob | RunJob | { kind: 'drain' } | { kind: 'close' };

/** One for the start, and one for each load and drain, in order. An error may come at any time. */
export type Reply = { identity: BackendIdentity } | { error: string };
