import type { z } from 'zod';
import type { AnalysisRequest, AnalysisSource, OpenRequest, Settings } from '../../common/review/analysis.js';
import { InputError } from '../../common/text/errors.js';
import { fieldsOf } from '../formats/toml/fields.js';
import type { Report } from '../formats/toml/problems.js';
import { TableReader } from '../formats/toml/table-reader.js';
import { definitionOf, PIPELINE_DEFINITIONS, pipelineKinds } from '../pipelines/definitions.js';
import type { PipelineDefinition } from '../pipelines/pipeline-definition.js';
import { formatParameter, isAtDefault, type Parameter, parametersIn, tomlValueOf } from '../setup/parameters.js';

const schemaFor = ({ schema, offlineSchema }: PipelineDefinition, source: AnalysisSource['kind']): z.ZodObject =>
  source === 'run' ? schema : (offlineSchema ?? schema);

export function checkedSettings(schema: z.ZodObject, given: Settings): Settings {
  const { data, error } = schema.safeParse(given);
  if (data) return data;
  const [{ path, message }] = error.issues;
  throw new InputError(['settings', ...path].join('.'), message, 'Correct it, or leave it out');
}

/** Undefined for a run that has not been read. */
export const pipelineOf = ({ pipeline, source }: AnalysisRequest): string | undefined =>
  pipeline ?? (source.kind === 'run' ? undefined : PIPELINE_DEFINITIONS[0].kind);

/** With its pipeline named, and its settings checked and given their defaults. */
export function completeRequest(request: AnalysisRequest): AnalysisRequest {
  const pipeline = pipelineOf(request);
  // A run does not use these settings, but clients can read them.
  if (pipeline === undefined)
    return { ...request, settings: checkedSettings(PIPELINE_DEFINITIONS[0].schema, request.settings) };
  const definition = definitionOf(pipeline);
  if (definition.planes && request.source.kind === 'files' && request.source.geometryPath === undefined) {
    throw new InputError('source.geometryPath', 'missing', 'Name a Corryvreckan geometry or a setup');
  }
  if (!definition.planes && (request.source.regions?.length || request.source.calibrations?.length)) {
    throw new InputError('source', `the pipeline "${pipeline}" has no planes`, 'Leave out regions and calibrations');
  }
  if ((request.align || request.eta) && !definition.planes?.alignment) {
    throw new InputError(
      request.align ? 'align' : 'eta',
      `the pipeline "${pipeline}" has nothing to align`,
      'Leave it out',
    );
  }
  const settings = checkedSettings(schemaFor(definition, request.source.kind), request.settings);
  return { ...request, pipeline, settings };
}

/** What a request itself says of the settings. A run's recorded ones are in its raw file. */
export const requestedSettings = ({ source, settings }: AnalysisRequest): Settings =>
  source.kind === 'run' ? (source.settings ?? {}) : settings;

/** A pipeline's settings, for forms and lists. There are none for a pipeline that this version lacks. */
export function settingParameters(kind: string | null, source: AnalysisSource['kind'], values: Settings): Parameter[] {
  if (kind === null || !pipelineKinds().includes(kind)) return [];
  return parametersIn({ keys: [], schema: schemaFor(definitionOf(kind), source), values });
}

/** Those that tell analyses apart: the key settings, and all that differ from their defaults. */
export function settingsText(kind: string | null, source: AnalysisSource['kind'], values: Settings): string {
  return settingParameters(kind, source, values)
    .filter(
      ({ field, info }) =>
        info.value !== null && (!isAtDefault(info) || definitionOf(kind!).keySettings?.includes(field.key)),
    )
    .map(({ info }) => `${info.path} = ${formatParameter(info)}`)
    .join(', ');
}

/** Settings from text, which is read as the values of a setup's `[pipeline]` are. */
export function typedSettings(kind: string, changes: OpenRequest['changes']): Settings {
  const schema = schemaFor(definitionOf(kind), 'files');
  const fields = fieldsOf(schema);
  const table = Object.fromEntries(
    changes.map(({ path, value }) => {
      const field = fields.find(({ name }) => name === path);
      return [path, field ? tomlValueOf(value.trim(), field.schema, field.meta.unit) : value];
    }),
  );
  const refuse: Report = (keys, problem, remedy) => {
    throw new InputError(keys.join('.'), problem, remedy);
  };
  return new TableReader(refuse, () => []).table(schema, table, [])!;
}
