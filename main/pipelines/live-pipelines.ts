import type { Setup } from '../../common/setup/setup.js';
import { definitionOf } from './definitions.js';
import type { LivePipeline } from './live-pipeline.js';
import type { PipelineOptions } from './pipeline-definition.js';

export function livePipeline(setup: Setup, options?: PipelineOptions): LivePipeline {
  const { kind, settings } = setup.pipeline;
  const definition = definitionOf(kind);
  const pipeline = definition.create(settings, setup, options);
  const recipe = { module: 'main/pipelines/live-pipelines.js', factory: 'livePipeline', parameters: [setup, options] };
  return definition.fromRecipe ? pipeline : Object.assign(pipeline, { recipe });
}

/** The pipeline to swap in for `running` when the setup changes. */
export function changedPipeline(running: LivePipeline, setup: Setup, options?: PipelineOptions): LivePipeline {
  return running.changed?.(setup) ?? livePipeline(setup, options);
}
