import type { z } from 'zod';
import type { Setup } from '../../common/setup.js';
import { PIPELINE_DEFINITIONS } from '../pipelines/definitions.js';
import type { Reading, SetupTable, TableDeclaration } from './sections.js';
import { telescopeSections } from './telescope/telescope-sections.js';

export type Detector = Pick<Setup, 'planes' | 'scatterers' | 'chips'>;

/** All that a setup has only because of its pipeline. */
export interface PipelineSections {
  /** The keys of `[pipeline]` beside `kind`. */
  schema: z.ZodObject;
  /** Absent for a pipeline that has no sections of its own. */
  detector?: {
    sections: string[];
    read(reading: Reading): Detector;
    /** Contradictions in a setup whose values are each valid. */
    check(setup: Setup, reading: Reading): void;
    tablesOf(setup: Setup): SetupTable[];
    declarations(): TableDeclaration[];
  };
}

export const PIPELINES: Record<string, PipelineSections> = {
  telescope: telescopeSections,
  ...Object.fromEntries(PIPELINE_DEFINITIONS.map(({ kind, schema }) => [kind, { schema }])),
};
