import type { Setup } from '../../common/setup/setup.js';
import { InputError } from '../../common/text/errors.js';
import type { Reading } from '../formats/toml/reading.js';
import { definitionOf } from '../pipelines/definitions.js';

/** A pipeline with sections of its own checks them. Any other is made once on trial, to see what it refuses. */
export function checkPipeline(setup: Setup, reading: Reading): void {
  const { kind, settings } = setup.pipeline;
  const definition = definitionOf(kind);
  if (definition.sections) return definition.sections.check(setup, reading);
  try {
    const pipeline = definition.create(settings, setup);
    if (setup.recording.keep !== 'triggered' || pipeline.createSelector) return;
    reading.report(['recording', 'keep'], `the pipeline "${kind}" selects no data`, 'Set it to "everything"');
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    reading.report(['pipeline'], `${error.place}: ${error.problem}`, error.remedy);
  }
}
