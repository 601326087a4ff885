import { PIPELINE_DEFINITIONS } from '../../pipelines/definitions.js';
import type { ServedPipeline } from '../../pipelines/served-pipeline.js';

export const SERVED_PIPELINES: ReadonlyMap<string, ServedPipeline> = new Map(
  PIPELINE_DEFINITIONS.flatMap(({ kind, service }) => (service ? [[kind, service] as const] : [])),
);
