import { basename, dirname, sep } from 'node:path';
import { MCAP_MAGIC } from '@mcap/core';
import type { FileInspection } from '../../common/review/analysis.js';
import type { Reading } from '../../common/review/reading.js';
import type { TriggerSettings } from '../../common/trigger/trigger.js';
import { InputError } from '../../common/text/errors.js';
import { readHead, statusOf } from '../formats/input-file.js';
import { readRunHeader } from '../formats/raw/read-run.js';
import { definitionOf, PIPELINE_DEFINITIONS } from '../pipelines/definitions.js';
import type { PipelineDefinition } from '../pipelines/pipeline-definition.js';
import { analysisPartOf } from './analysis-input.js';
import { settingParameters } from './analysis-settings.js';

/** So many are looked at one by one, to tell which of them is out of place. */
const MAX_FILES_TOLD_APART = 8;

export const RAW_FILE_FORMAT = 'Beamdesk raw file';

export const isRawFile = (path: string): boolean => readHead(path, MCAP_MAGIC.length).equals(Buffer.from(MCAP_MAGIC));

export type Inspected = FileInspection & { trigger?: Partial<TriggerSettings> };

function describe(definition: PipelineDefinition): Pick<FileInspection, 'pipeline' | 'title' | 'canAlign'> {
  return { pipeline: definition.kind, title: definition.title, canAlign: definition.planes?.alignment !== undefined };
}

function inspectRun([path, ...others]: string[]): Inspected {
  if (others.length > 0) throw new InputError(path, 'this is a recorded run, which is opened alone', 'Choose only it');
  const { setup } = readRunHeader(path);
  const described = describe(definitionOf(setup.pipeline.kind));
  return { ...described, format: RAW_FILE_FORMAT, isRecordedRun: true, needs: [], parameters: [], asked: [] };
}

export async function refusalOr<Result>(work: () => Result | Promise<Result>): Promise<Result | InputError> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

/** The first pipeline that reads them all, or else why each does not. */
async function recognise(paths: string[], reading?: Reading): Promise<Inspected | Map<string, InputError>> {
  const refusals = new Map<string, InputError>();
  for (const definition of PIPELINE_DEFINITIONS) {
    const { files, trigger } = await analysisPartOf(definition);
    const found = files && (await refusalOr(() => files.recognise(paths, reading)));
    if (found instanceof InputError) refusals.set(definition.title, found);
    else if (found) {
      const parameters = settingParameters(definition.kind, 'files', {});
      return {
        ...describe(definition),
        ...found,
        isRecordedRun: false,
        parameters: parameters.map(({ info }) => ({ ...info, value: info.default ?? null })),
        asked: parameters.flatMap(({ field, info }) => (definition.keySettings?.includes(field.key) ? info.path : [])),
        trigger,
      };
    }
  }
  return refusals;
}

/** Of several files that no pipeline reads together, one may be data and another its geometry. */
async function oddOneOut(paths: string[], reading?: Reading): Promise<InputError | undefined> {
  const each = await Promise.all(paths.slice(0, MAX_FILES_TOLD_APART).map((path) => recognise([path], reading)));
  const kindOf = (found: (typeof each)[number]): string | undefined =>
    found instanceof Map ? undefined : `${found.format} (${found.title})`;
  const known = each.findIndex((found) => kindOf(found) !== undefined);
  const pipelineOf = (found: (typeof each)[number]): string | undefined =>
    found instanceof Map ? undefined : found.pipeline;
  const odd = known < 0 ? -1 : each.findIndex((found) => pipelineOf(found) !== pipelineOf(each[known]));
  if (odd < 0) return undefined;
  const problem = `it does not belong with ${basename(paths[known])}, which is ${kindOf(each[known])}`;
  const remedy = 'Choose data files of one detector; a geometry or channel map is asked for next';
  // It may also be of that kind, and damaged.
  const refusals = each[odd];
  const fault = refusals instanceof Map ? refusals.get((each[known] as Inspected).title) : undefined;
  return new InputError(paths[odd], fault ? `${problem}. Read as that: ${fault.problem}` : problem, remedy);
}

/** Which pipeline reads these files, by their contents. It reads them, so keep it off the control thread. */
export async function inspectFiles(paths: string[], reading?: Reading): Promise<Inspected> {
  if (!statusOf(paths[0])?.isDirectory()) {
    if (readHead(paths[0]).length === 0)
      throw new InputError(paths[0], 'the file is empty', 'Check that it was written or copied in full');
    if (isRawFile(paths[0])) return inspectRun(paths);
  }
  const found = await recognise(paths, reading);
  if (!(found instanceof Map)) return found;
  // What is wrong with the columns that the user has described is no matter of other pipelines.
  const ofColumns = [...found.values()].find(({ place, problem }) => `${place} ${problem}`.includes('--columns'));
  if (ofColumns) throw ofColumns;
  const odd = paths.length > 1 ? await oddOneOut(paths, reading) : undefined;
  const reasons = [...found].map(
    ([title, { message }]) => `\n${title}: ${message.replaceAll(dirname(paths[0]) + sep, '')}`,
  );
  throw odd ?? new InputError(paths[0], 'no pipeline reads this', `Each gives its reason.${reasons.join('')}`);
}
