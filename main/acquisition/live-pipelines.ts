import type { Setup } from '../../common/setup.js';
import { PIPELINE_DEFINITIONS } from '../pipelines/definitions.js';
import type { LivePipeline } from '../pipelines/live-pipeline.js';
import { withVeloValidation } from '../simulation/velo/live.js';
import { LiveTelescope } from './live-telescope.js';

export type { Comparison, KeepPacket, LivePipeline, Selector } from '../pipelines/live-pipeline.js';

export function livePipeline(setup: Setup): LivePipeline {
  const { kind, settings } = setup.pipeline;
  if (kind === 'telescope') return new LiveTelescope(setup);
  const definition = PIPELINE_DEFINITIONS.find((candidate) => candidate.kind === kind);
  if (!definition) throw new Error(`This version has no pipeline "${kind}"`);
  const recipe = { module: 'main/acquisition/live-pipelines.js', factory: 'livePipeline', parameters: [setup] };
  return Object.assign(withVeloValidation(definition.create(settings, setup), setup), { recipe });
}

/** The pipeline to swap in for `running` when the setup changes. */
export function changedPipeline(running: LivePipeline, setup: Setup): LivePipeline {
  return running.changed?.(setup) ?? livePipeline(setup);
}
