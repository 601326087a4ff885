import { chodDefinition } from './chod/definition.js';
import { hitCountDefinition } from './hit-count/definition.js';
import type { PipelineDefinition } from './live-pipeline.js';
import { richDefinition } from './rich/live/definition.js';
import { fastVeloDefinition, pixelVeloDefinition } from './velo/definitions.js';

/** Every pipeline that a setup can name, beside the telescope with its planes and chips. */
export const PIPELINE_DEFINITIONS: PipelineDefinition[] = [
  hitCountDefinition,
  chodDefinition,
  richDefinition,
  pixelVeloDefinition,
  fastVeloDefinition,
];
