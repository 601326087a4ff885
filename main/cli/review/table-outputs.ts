import { renameSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { type Command, Option } from 'commander';
import type { AnalysisRequest } from '../../../common/review/analysis.js';
import { inputPathsOf } from '../../../common/review/origin.js';
import { tableFormatOf } from '../../../common/review/review.js';
import { InputError } from '../../../common/text/errors.js';
import { calibrationChoiceOf } from '../../formats/calibration/calibration-choice.js';
import { isSameFile, statusOf } from '../../formats/input-file.js';
import { PIPELINE_DEFINITIONS } from '../../pipelines/definitions.js';
import type { EventTable } from '../../pipelines/event-table.js';
import type { AnalysisRecord } from '../../control/analyses/analysis-control.js';
import { draftFolderBeside } from '../terminal/draft-folder.js';
import { printNote } from '../terminal/output.js';

interface Output {
  table: string;
  flag: string;
  path: string;
}

const optionOf = ([name, { title }]: [string, EventTable]): Option =>
  new Option(`--${name}-out <file>`, `write the table "${title}" as .csv, .h5 or .root`);

/** Each name once. */
function tablesOf(pipeline?: string): [string, EventTable][] {
  const definitions = PIPELINE_DEFINITIONS.filter(({ kind }) => kind === (pipeline ?? kind));
  return [...new Map(definitions.flatMap(({ tables = {} }) => Object.entries(tables)))];
}

/** `--NAME-out FILE` for each table of this pipeline, or of all. */
export function addTableOptions(command: Command, pipeline?: string): Command {
  for (const table of tablesOf(pipeline)) command.addOption(optionOf(table).conflicts('nats'));
  return command;
}

function check({ flag, path }: Output, inputPaths: string[], otherOutputs: string[]): void {
  const refuse = (problem: string, remedy: string): never => {
    throw new InputError(`${flag} ${path}`, problem, remedy);
  };
  const status = statusOf(path);
  if (status && !status.isFile()) refuse('this is a folder or a device', 'Name a file');
  if (!tableFormatOf(path)) refuse('its extension names no format', 'End the name with .csv, .h5 or .root');
  if (inputPaths.some((input) => isSameFile(input, path))) refuse('it is one of the input files', 'Name another');
  if (otherOutputs.includes(path)) refuse('another output has that name', 'Give each its own file');
}

function outputsOf(options: { geometryOut?: string }, { source }: AnalysisRequest): Output[] {
  const outputs = tablesOf().flatMap((table) => {
    const option = optionOf(table);
    const given = (options as Partial<Record<string, string>>)[option.attributeName()];
    return given === undefined ? [] : { table: table[0], flag: option.long!, path: resolve(given) };
  });
  const taken = options.geometryOut === undefined ? [] : [resolve(options.geometryOut)];
  const calibrationPaths = source.calibrations?.flatMap((text) => calibrationChoiceOf(text).path ?? []) ?? [];
  for (const output of outputs) {
    check(output, [...inputPathsOf(source), ...calibrationPaths], taken);
    taken.push(output.path);
  }
  return outputs;
}

/** Has `analyse` write the tables that the options ask for. They get their names only if the analysis is complete. */
export async function withTableOutputs(
  request: AnalysisRequest,
  options: object,
  analyse: (request: AnalysisRequest) => Promise<AnalysisRecord>,
): Promise<AnalysisRecord> {
  const outputs = outputsOf(options, request);
  if (outputs.length === 0) return analyse(request);
  const tableFiles: Record<string, string> = {};
  try {
    for (const { table, flag, path } of outputs)
      tableFiles[table] = join(draftFolderBeside(path, flag), basename(path));
    const record = await analyse({ ...request, tableFiles });
    const { phase } = record.snapshot;
    for (const { table, path } of outputs) {
      if (phase === 'complete') renameSync(tableFiles[table], path);
      if (phase !== 'failed') printNote(phase === 'complete' ? `Wrote ${path}` : `${path} was not written.`);
    }
    return record;
  } finally {
    for (const draft of Object.values(tableFiles)) rmSync(dirname(draft), { recursive: true, force: true });
  }
}
