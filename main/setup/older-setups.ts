import type { Setup } from '../../common/setup/setup.js';
import { fieldsOf } from '../formats/toml/fields.js';
import type { TomlEdit } from '../formats/toml/toml-edit.js';
import { definitionOf, pipelineKinds } from '../pipelines/definitions.js';

/** A stored setup lacks the pipeline's keys that are newer than it. They get the values that keep it as it was. */
export function withNewerSettings(setup: Setup): Setup {
  const { kind, settings } = setup.pipeline;
  if (!pipelineKinds().includes(kind)) return setup;
  const { schema, settingsOfOlderRuns } = definitionOf(kind);
  const { data } = schema.safeParse({ ...settingsOfOlderRuns, ...settings });
  return { ...setup, pipeline: { kind, settings: { ...data, ...settings } } };
}

/** The text of an older setup does not state those values, so it would be read again with today's defaults. */
export function olderSettingEdits({ pipeline: { kind, settings } }: Setup): TomlEdit[] {
  const { schema, settingsOfOlderRuns = {} } = definitionOf(kind);
  return fieldsOf(schema)
    .filter(({ key }) => key in settingsOfOlderRuns && settings[key] === settingsOfOlderRuns[key])
    .map(({ key, name }) => ({ keys: ['pipeline', name], value: settings[key] }));
}
