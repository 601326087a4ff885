import type { Setup } from '../../common/setup/setup.js';
import { definitionOf } from './definitions.js';
import type { LivePipeline } from './live-pipeline.js';

export function livePipeline(setup: Setup): LivePipeline {
  const { kind, settings } = setup.pipeline;
  const definition = definitionOf(kind);
  const pipeline = definition.create(settings, setup);
  const recipe = { module: 'main/pipelines/live-pipelines.js', factory: 'livePipeline', parameters: [setup] };
  return definition.fromRecipe ? pipeline : Object.assign(pipeline, { recipe });
}

/** The pipeline to swap in for `running` when the setup changes. */
export function changedPipeline(running: LivePipeline, setup: Setup): LivePipeline {
  return running.changed?.(setup) ?? livePipeline(setup);
}
