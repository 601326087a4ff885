import type { HistogramSet } from '../../common/histogram.js';
import type { Setup } from '../../common/setup.js';
import type { TelescopeSummary } from '../../common/telescope.js';
import type { Pipeline } from '../trigger/pipeline.js';
import { LiveTelescope } from './live-telescope.js';

/** Takes a packet that triggered recording is to store. The bytes are valid only during the call. */
export type KeepPacket = (bytes: Uint8Array, link: number) => void;

/** Is given every batch in order, with its results. */
export type Selector = (input: Uint32Array, results: Uint32Array) => void;

export interface Comparison {
  /** Events in which either side found something. */
  compared: number;
  differing: number;
}

/** What a live run needs of a pipeline, beyond what the trigger does. */
export interface LivePipeline extends Pipeline {
  /** With other conditions, to be swapped in for this one. */
  changed(setup: Setup): LivePipeline;
  summarise(histograms: HistogramSet, detectorTimeS: number | null): TelescopeSummary;
  compare(input: Uint32Array, results: Uint32Array, expected: Uint32Array): Comparison;
  createSelector(prescale: number, keep: KeepPacket): Selector;
}

const LIVE_PIPELINES: Record<Setup['pipeline']['kind'], (setup: Setup) => LivePipeline> = {
  telescope: (setup) => new LiveTelescope(setup),
};

export function livePipeline(setup: Setup): LivePipeline {
  return LIVE_PIPELINES[setup.pipeline.kind](setup);
}
