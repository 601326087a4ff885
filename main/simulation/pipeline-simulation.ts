import type { Setup } from '../../common/setup/setup.js';
import { definitionOf } from '../pipelines/definitions.js';
import type { LivePipeline } from '../pipelines/live-pipeline.js';
import { livePipeline } from '../pipelines/live-pipelines.js';
import { loadDefault } from '../runtime/load-default.js';
import type { FeedFactory } from './feed.js';

/** What the simulator has for one pipeline. */
export interface PipelineSimulation {
  /** What emulated packet sources send to it. */
  createFeed?: FeedFactory;
  /** Adds histograms and figures that compare finished results with the truth. The kernels stay as they are. */
  validated?(pipeline: LivePipeline, setup: Setup): LivePipeline;
}

export async function simulationOf(kind: string): Promise<PipelineSimulation> {
  const module = definitionOf(kind).parts?.simulation;
  return module === undefined ? {} : loadDefault(module);
}

/** The setup's pipeline, which in a simulation is also compared with the truth. */
export async function validatedPipeline(setup: Setup): Promise<LivePipeline> {
  const pipeline = livePipeline(setup);
  if (!setup.simulation) return pipeline;
  return (await simulationOf(setup.pipeline.kind)).validated?.(pipeline, setup) ?? pipeline;
}
