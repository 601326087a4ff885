import { InputError } from '../../common/text/errors.js';
import { suggestion } from '../formats/toml/problems.js';
import { chodDefinition } from './chod/definition.js';
import { hitCountDefinition } from './hit-count/definition.js';
import type { PipelineDefinition } from './pipeline-definition.js';
import { richDefinition } from './rich/definition.js';
import { telescopeDefinition } from './telescope/definition.js';
import { fastVeloDefinition, pixelVeloDefinition } from './velo/definitions.js';

/** The engine's one list of pipelines. The first serves an analysis whose request names none. */
export const PIPELINE_DEFINITIONS: PipelineDefinition[] = [
  telescopeDefinition,
  hitCountDefinition,
  chodDefinition,
  richDefinition,
  pixelVeloDefinition,
  fastVeloDefinition,
];

export const pipelineKinds = (): string[] => PIPELINE_DEFINITIONS.map(({ kind }) => kind);

export function definitionOf(kind: string): PipelineDefinition {
  const found = PIPELINE_DEFINITIONS.find((definition) => definition.kind === kind);
  if (found) return found;
  throw new InputError('pipeline', `this version has none named "${kind}"`, suggestion(kind, pipelineKinds()));
}
