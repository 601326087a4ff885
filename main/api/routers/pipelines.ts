import type { PipelineInfo } from '../../../common/review/analysis.js';
import { EVENT_TABLE_FORMATS } from '../../../common/review/review.js';
import { PIPELINE_DEFINITIONS } from '../../pipelines/definitions.js';
import type { PipelineDefinition } from '../../pipelines/pipeline-definition.js';
import { procedure, router } from '../trpc.js';

function infoOf({ kind, title, planes, tables = {} }: PipelineDefinition): PipelineInfo {
  const titles = [
    ...(planes ? [['hits', 'Hits']] : []),
    ...Object.entries(tables).map(([what, table]) => [what, table.title]),
  ];
  return {
    kind,
    title,
    canAlign: planes?.alignment !== undefined,
    hasPlanes: planes !== undefined,
    tables: titles.map(([what, title]) => ({ what, title, formats: [...EVENT_TABLE_FORMATS] })),
  };
}

export const pipelinesRouter = router({ list: procedure.query(() => PIPELINE_DEFINITIONS.map(infoOf)) });
