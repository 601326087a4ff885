import type { z } from 'zod';
import type { Setup } from '../../common/setup.js';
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

export const PIPELINES: Record<Setup['pipeline']['kind'], PipelineSections> = { telescope: telescopeSections };
