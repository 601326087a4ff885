import type { z } from 'zod';
import { InputError } from '../../common/errors.js';
import type { Setup } from '../../common/setup.js';
import { PIPELINE_DEFINITIONS } from '../pipelines/definitions.js';
import type { PipelineDefinition } from '../pipelines/live-pipeline.js';
import type { Reading, SetupTable, TableDeclaration } from './sections.js';
import { telescopeSections } from './telescope/telescope-sections.js';

export type Detector = Pick<Setup, 'planes' | 'scatterers' | 'chips'>;

/** All that a setup has only because of its pipeline. */
export interface PipelineSections {
  /** The keys of `[pipeline]` beside `kind`. */
  schema: z.ZodObject;
  /** Contradictions in a setup without such sections. */
  check?(setup: Setup, reading: Reading): void;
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

/** The pipeline is made once on trial, so that what it refuses is refused with the setup. */
function sectionsOf(definition: PipelineDefinition): PipelineSections {
  const check = (setup: Setup, { report }: Reading): void => {
    try {
      const pipeline = definition.create(setup.pipeline.settings, setup);
      if (setup.recording.keep !== 'triggered' || pipeline.createSelector) return;
      report(['recording', 'keep'], `the pipeline "${definition.kind}" selects no data`, 'Set it to "everything"');
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      report(['pipeline'], `${error.place}: ${error.problem}`, error.remedy);
    }
  };
  return { schema: definition.schema, check };
}

export const PIPELINES: Record<string, PipelineSections> = {
  telescope: telescopeSections,
  ...Object.fromEntries(PIPELINE_DEFINITIONS.map((definition) => [definition.kind, sectionsOf(definition)])),
};
