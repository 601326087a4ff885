import type { AlarmCondition } from '../../common/devices/devices.js';
import type { HistogramSet } from '../../common/histograms/histogram.js';
import type { DisplayedEvent } from '../../common/runs/event-display.js';
import type { RunFigure } from '../../common/runs/figures.js';
import type { Setup } from '../../common/setup/setup.js';
import type { TrackingSummary } from '../../common/planes/summary.js';
import type { DecidedBatch, Pipeline } from '../dataplane/pipeline.js';
import type { SendDatagram } from '../formats/link-format.js';

/** Takes a packet that is to be stored or sent. The bytes are valid only during the call. */
export type KeepPacket = (bytes: Uint8Array, link: number) => void;

/** Is given every batch in order, with its results. */
export type Selector = (batch: DecidedBatch) => void;

export interface Comparison {
  /** Events in which either side found something, or their tracks. */
  compared: number;
  differing: number;
}

/** A pipeline that says what it has found, in a run or in an analysis. */
export interface MonitoredPipeline extends Pipeline {
  /** For a pipeline with pixel planes: the results of each. With `isInterim`, costly ones may be a little old. */
  summarise?(histograms: HistogramSet, detectorTimeS: number | null, isInterim?: boolean): TrackingSummary;
  /** `summary` saves working it out again. */
  figures(histograms: HistogramSet, detectorTimeS: number | null, summary?: TrackingSummary): RunFigure[];
  /** The events of this batch that are worth looking at. Each is made only when it is asked for. */
  display?(input: Uint32Array, results: Uint32Array): Iterable<DisplayedEvent>;
}

/** What a run and its replay need of a pipeline, beyond what the trigger does. */
export interface LivePipeline extends MonitoredPipeline {
  /** The GPU's results against the CPU's, for the shadow check. */
  compare(input: Uint32Array, results: Uint32Array, expected: Uint32Array): Comparison;
  /** For a trigger: turns a batch's decisions into datagrams for the trigger processor. */
  respond?: (batch: DecidedBatch, send: SendDatagram) => void;
  /** Made-up packets that take the pipeline's usual ways, to warm it up for low latency. */
  warmUpPackets?(): Iterator<{ bytes: Uint8Array; link: number }, never>;
  /** With other conditions, to be swapped in for this one. Needed only where the histograms depend on conditions. */
  changed?(setup: Setup): LivePipeline;
  /** What its builder has found wrong with the data. */
  conditions?(): AlarmCondition[];
  /** Without it, a setup cannot ask for triggered recording. */
  createSelector?(prescale: number, keep: KeepPacket): Selector;
}

/** For pipelines whose results are whole numbers, one word an event. */
export function compareWords(_input: Uint32Array, results: Uint32Array, expected: Uint32Array): Comparison {
  return { compared: results.length, differing: results.filter((word, at) => word !== expected[at]).length };
}
