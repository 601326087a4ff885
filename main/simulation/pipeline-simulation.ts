import type { Setup } from '../../common/setup/setup.js';
import { InputError } from '../../common/text/errors.js';
import { definitionOf } from '../pipelines/definitions.js';
import type { LivePipeline } from '../pipelines/live-pipeline.js';
import { livePipeline } from '../pipelines/live-pipelines.js';
import type { PipelineOptions } from '../pipelines/pipeline-definition.js';
import { loadDefault } from '../runtime/load-default.js';
import type { FeedFactory } from './feed.js';

/** What the simulator has for one pipeline. */
export interface PipelineSimulation {
  /** What emulated packet sources send to it. */
  createFeed?: FeedFactory;
  /** Makes, once, what the feeds of all sources need. It goes to their threads, so whatever is large should be shared memory. */
  prepareFeeds?: (setup: Setup) => Promise<unknown>;
  /** The settings that the feeds are made from. If they change between runs, the feeds are made anew. */
  feedSettings?: (setup: Setup) => unknown;
  /** Adds histograms and figures that compare finished results with the truth. The kernels stay as they are. */
  validated?(pipeline: LivePipeline, setup: Setup): LivePipeline;
}

export async function simulationOf(kind: string): Promise<PipelineSimulation> {
  const module = definitionOf(kind).parts?.simulation;
  return module === undefined ? {} : loadDefault(module);
}

/** For a setup with emulated packet sources, which is refused if its pipeline has nothing for them to send. */
export async function feedingSimulationOf(setup: Setup): Promise<PipelineSimulation & { createFeed: FeedFactory }> {
  const { kind } = setup.pipeline;
  const { createFeed, ...simulation } = await simulationOf(kind);
  if (createFeed) return { createFeed, ...simulation };
  throw new InputError(
    setup.name,
    `the pipeline "${kind}" has no simulated data`,
    'Delete [simulation] from the setup',
  );
}

/** The setup's pipeline, which in a simulation is also compared with the truth. */
export async function validatedPipeline(setup: Setup, options?: PipelineOptions): Promise<LivePipeline> {
  const pipeline = livePipeline(setup, options);
  if (!setup.simulation) return pipeline;
  return (await simulationOf(setup.pipeline.kind)).validated?.(pipeline, setup) ?? pipeline;
}
