import type { HistogramSet, HistogramSpec } from '../../common/histograms/histogram.js';
import type { StageAccount } from '../../common/trigger/trigger.js';
import type { HistogramFiller } from './histogram-filler.js';
import type { PiecedInput } from './pieced-input.js';
import type { Packet } from './rings/packet-source.js';

/** A batch is kept until its histograms are drained. A drain begins at the latest when this many wait for it. */
export const MAX_UNDRAINED_BATCHES = 256;

/** The batch that a builder is filling. */
export interface OpenBatch {
  /** `Pipeline.maxInputWords` of preallocated room, on an 8-byte boundary. */
  readonly words: Uint32Array;
  readonly events: number;
  readonly maxEvents: number;
  /** Declares complete events, with the arrival of their first packet. */
  addEvents(count: number, arrivalMs: number): void;
}

/** A batch whose results are in. Valid only during the call that it is passed to. */
export interface DecidedBatch {
  /** Reading these two allocates, and joins an input that is in pieces. */
  readonly input: Uint32Array;
  readonly results: Uint32Array;
  readonly pieces: PiecedInput | undefined;
  /** Begins with `results`. */
  readonly resultRoom: Uint32Array;
  /** Consecutive events that share an arrival time form a run. */
  readonly arrivalRuns: number;
  readonly runArrivalMs: Float64Array;
  readonly runEvents: Uint32Array;
  /** With the conditions that it was computed under. */
  readonly pipeline: Pipeline | undefined;
  /** The moment that its latencies and deadline misses are counted to. */
  readonly decidedMs: number;
}

export interface BatchShape {
  inputWords: number;
  /** The input lies here, not in the batch's room, which saves a copy. It is given back once it is in the totals. */
  lent?: { words: Uint32Array; giveBack(): void };
  /** Likewise, for an input that is in pieces. The shape must then stay as it is until it is given back. */
  pieces?: PiecedInput & { giveBack(): void };
  /** GPU working memory. Buffers grow to fit, so a large event is never cut short. */
  scratchWords: number;
  resultWords: number;
  /** Detector time covered by this batch and all before it, where events have times. */
  detectorTimeS?: number;
}

/** Decodes packets and writes whole events into batches, so a batch ends only where the builder allows. */
export interface EventBuilder {
  /** Starts a batch. Events that found no room in the last one go in first. */
  open(batch: OpenBatch): void;
  /** Called only while the batch is not full. A malformed packet is counted, never thrown. */
  accept(packet: Packet): void;
  /** No packet is waiting: a chance to give up on silent links. */
  idle?(nowMs: number): void;
  /** No further packet will come, so everything held is complete. `isCutShort`: the source had more. */
  endOfData?(isCutShort?: boolean): void;
  readonly isFull: boolean;
  /** How many of the first packets have nothing left that is not in a batch. For triggered recording. */
  finishedPackets?(): number;
  /** Memory that its batches are likely to be `lent` from, which a GPU can then pin before the first packet comes. */
  lentMemories?(): ArrayBufferLike[];
  close(): BatchShape;
  accounts(): StageAccount[];
}

/** A constant, or the input's word at this index, less another. The words lie in the input's head, if it has one. */
export type Extent = number | { word: number; lessWord?: number };

export function invocationCount(extent: Extent, input: Uint32Array): number {
  if (typeof extent === 'number') return extent;
  return input[extent.word] - (extent.lessWord === undefined ? 0 : input[extent.lessWord]);
}

export interface GpuPass {
  /** Declared with `@workgroup_size(WORKGROUP_SIZE)`. */
  entryPoint: string;
  /** Along x and y. Those along x are rounded up to whole workgroups; y goes on along z after `MAX_ROWS`. */
  invocations: [Extent, Extent];
}

/** Runs after `shaders/lib/batch.wgsl`, which declares the buffers and the histogram functions. */
export interface GpuProgram {
  code: string;
  conditions: Uint32Array;
  passes: GpuPass[];
  /** `WORKGROUP_SIZE` is this many of the adapter's subgroups, by default 2: a power of two from 32 to 256 lanes. */
  workgroupSubgroups?: number;
  /** Where most of the results' room stays empty: copies just what is in use. The rest is then undefined. */
  copyResults?: (input: Uint32Array, from: Uint32Array, to: Uint32Array) => void;
}

/** The same steps as the GPU program, in float64. `results` starts zeroed on both back ends. */
export type CpuKernel = (input: Uint32Array, results: Uint32Array, histograms: HistogramFiller) => void;

/** How another thread makes the same pipeline: `factory(...parameters)`, exported by `module`. Plain data. */
export interface Recipe {
  /** As for `compiledPath`. */
  module: string;
  factory: string;
  parameters: unknown[];
}

/** A reconstruction with its settings and conditions fixed. New conditions make a new pipeline: see `Trigger.swap`. */
export interface Pipeline {
  readonly name: string;
  /** Kernels name a histogram by its index here. */
  readonly histograms: readonly HistogramSpec[];
  /** The room that its builder gets for a batch; 0 if the builder makes them of pieces. */
  maxInputWords(maxEvents: number): number;
  /** The builder may fill histograms that no kernel does. */
  createBuilder(histograms?: HistogramSet): EventBuilder;
  /** Sees every batch's results on the host, and may fill histograms that no kernel does. */
  createObserver?(histograms: HistogramSet): (input: Uint32Array, results: Uint32Array) => void;
  createGpuProgram(): GpuProgram;
  createCpuKernel(): CpuKernel;
  /** Lets CPU workers run its kernel. */
  readonly recipe?: Recipe;
}
