import { EVENT_TABLE_FORMATS, EXPORT_FORMATS } from '../../../common/review/review.js';
import { PIPELINE_DEFINITIONS } from '../../pipelines/definitions.js';

/** All that can be exported, with its formats, the default first. */
export function exportFormats(): Map<string, readonly string[]> {
  const tables = PIPELINE_DEFINITIONS.flatMap(({ tables = {} }) => Object.keys(tables));
  return new Map<string, readonly string[]>([
    ...Object.entries(EXPORT_FORMATS),
    ...tables.map((what) => [what, EVENT_TABLE_FORMATS] as const),
  ]);
}
