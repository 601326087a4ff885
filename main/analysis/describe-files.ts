import { geometryOf } from '../../common/setup/setup.js';
import type { FileContents, FileReport } from '../../common/review/reading.js';
import { sum } from '../../common/statistics/sum.js';
import { InputError } from '../../common/text/errors.js';
import { isGeometryFile, readGeometry } from '../formats/corryvreckan/geometry.js';
import { readHead, statusOf } from '../formats/input-file.js';
import { isMaskFile, maskNotes } from '../formats/corryvreckan/masks.js';
import { componentsOf, parseConfiguration } from '../formats/eudaq/configuration.js';
import { decodeText, isText } from '../formats/text-file.js';
import { readRunSummary } from '../formats/raw/read-run.js';
import { PIPELINE_DEFINITIONS } from '../pipelines/definitions.js';
import { isSetupFile, loadSetup } from '../setup/load-setup.js';
import { analysisPartOf, type DescribeOptions } from './analysis-input.js';
import { isRawFile, RAW_FILE_FORMAT, refusalOr } from './inspect-files.js';

const MAX_CONFIGURATION_BYTES = 2 ** 18;

const withoutHits = (planes: { name: string }[]): FileReport['planes'] =>
  planes.map(({ name }) => ({ name, hits: null }));

function describeRun(path: string): FileContents {
  const { run, setup, status, problems, final } = readRunSummary(path);
  const planes = final?.summary?.planes.map(({ name, hits }) => ({ name, hits })) ?? [];
  const notes = [`Run ${run} of the setup ${setup.name}, ${status}.`, ...problems];
  if (planes.length === 0) return { notes };
  notes.push('The counts are those of the live reconstruction.');
  return { notes, events: final!.summary!.frames, hits: sum(planes.map(({ hits }) => hits)), planes };
}

function describeGeometry(path: string, { maskDir, noMasks }: DescribeOptions): FileContents {
  const notes: string[] = [];
  const { planes } = readGeometry(path, { maskDir, noMasks, notes });
  const masks = planes.flatMap(({ name, maskedPixels }) =>
    maskedPixels.length > 0 ? `${name} ${maskedPixels.length}` : [],
  );
  if (masks.length > 0) notes.push(`Masked pixels: ${masks.join(', ')}.`);
  return { notes, planes: withoutHits(planes) };
}

function describeSetup(path: string): FileContents {
  const setup = loadSetup(path);
  return { planes: setup.planes.length > 0 ? withoutHits(geometryOf(setup).planes) : [] };
}

/** The producers and collectors that an EUDAQ configuration has sections for. */
function eudaqComponentsIn(path: string): string[] {
  const head = readHead(path, MAX_CONFIGURATION_BYTES);
  const components = isText(head) ? componentsOf(parseConfiguration(decodeText(head, path))) : [];
  return components.map(({ type, name }) => `${type}.${name}`);
}

/** The files that are no pipeline's data. */
const KINDS = [
  { format: RAW_FILE_FORMAT, recognises: isRawFile, describe: describeRun },
  { format: 'Beamdesk setup', recognises: isSetupFile, describe: describeSetup },
  { format: 'Corryvreckan geometry', recognises: isGeometryFile, describe: describeGeometry },
  { format: 'Corryvreckan mask', recognises: isMaskFile, describe: (path: string) => ({ notes: maskNotes(path) }) },
  {
    format: 'EUDAQ configuration',
    recognises: (path: string) => eudaqComponentsIn(path).length > 0,
    describe: (path: string) => ({ notes: [`It has sections for ${eudaqComponentsIn(path).join(', ')}.`] }),
  },
];

async function asFormat(
  format: string | null,
  describe: () => FileContents | Promise<FileContents>,
): Promise<FileContents> {
  const found = await refusalOr(describe);
  return { format, ...(found instanceof InputError ? { problem: found.message } : found) };
}

async function describeData(path: string, options: DescribeOptions): Promise<FileContents> {
  const openers = (await Promise.all(PIPELINE_DEFINITIONS.map(analysisPartOf))).flatMap(({ files }) => files ?? []);
  for (const files of openers) {
    const found = await refusalOr(() => files.recognise([path], options));
    if (!(found instanceof InputError)) return asFormat(found.format, () => files.describe(path, options));
  }
  // A table that cannot be analysed as it is may still be counted. Otherwise the default pipeline says what is wrong.
  return asFormat(null, () => openers[0].describe(path, options));
}

function contentsOf(path: string, options: DescribeOptions): Promise<FileContents> {
  const isFile = statusOf(path)?.isFile();
  const kind = isFile ? KINDS.find(({ recognises }) => recognises(path)) : undefined;
  return kind ? asFormat(kind.format, () => kind.describe(path, options)) : describeData(path, options);
}

/** What a file is and holds, also if it is bad. It reads the file, so keep it off the control thread. */
export async function describeFile(file: string, options: DescribeOptions = {}): Promise<FileReport> {
  const found = await asFormat(null, () => contentsOf(file, options));
  const { format = null, notes = [], problem = null, events = null, hits = null, planes = [] } = found;
  return { file, format, ok: problem === null, notes, problem, events, hits, planes };
}

/** Shares `seconds` among the files. One that takes longer is counted in part, and says so. */
export async function describeFiles(paths: string[], options: DescribeOptions, seconds: number): Promise<FileReport[]> {
  const reports: FileReport[] = [];
  for (const path of paths) {
    reports.push(
      await describeFile(path, { ...options, signal: AbortSignal.timeout(Math.ceil((1000 * seconds) / paths.length)) }),
    );
  }
  return reports;
}
