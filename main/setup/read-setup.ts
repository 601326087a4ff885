import type { z } from 'zod';
import type { DeviceSetup, Setup } from '../../common/setup/setup.js';
import type { DeviceKind } from '../devices/device.js';
import { DEVICE_KINDS } from '../devices/kinds.js';
import { fieldsOf } from '../formats/toml/fields.js';
import { definitionOf, pipelineKinds } from '../pipelines/definitions.js';
import { checkDataLinks } from './check-data-links.js';
import { checkPipeline } from './check-pipeline.js';
import {
  NAMED_SECTIONS,
  parameterPath,
  type Report,
  SetupError,
  type SetupProblem,
  suggestion,
} from '../formats/toml/problems.js';
import { namedTables, type Reading } from '../formats/toml/reading.js';
import { headSchema, SECTIONS } from './sections.js';
import { type FileReference, SetupFiles } from '../formats/toml/setup-files.js';
import { deviceKindOf, deviceSchemaOf, homesOf } from './setup-tables.js';
import { TableReader } from '../formats/toml/table-reader.js';
import { isTable, TomlDocument, type TomlTable } from '../formats/toml/toml-document.js';

export interface SetupOrigin {
  /** What messages call the text. */
  place?: string;
  /** Where relative paths start. */
  folder?: string;
  /** Its copies of files are used instead of those on disk. */
  previous?: Setup;
}

const FIXED_KEYS = [...Object.keys(headSchema.shape), 'pipeline', ...Object.keys(SECTIONS)];
const RESERVED_NAMES = [...FIXED_KEYS, ...NAMED_SECTIONS, 'constructor', 'tostring', 'valueof'];

function checkNames({ document, report }: Reading): void {
  const taken = new Map<string, string>();
  for (const section of NAMED_SECTIONS) {
    const tables = document.root[section];
    for (const name of isTable(tables) ? Object.keys(tables).filter((key) => isTable(tables[key])) : []) {
      const [keys, folded] = [[section, name], name.toLowerCase()];
      if (!/^[a-z][\w-]{0,39}$/i.test(name)) {
        report(keys, `"${name}" cannot be a name`, 'Use up to 40 letters, digits, _ and -, starting with a letter');
      } else if (RESERVED_NAMES.includes(folded)) report(keys, `the name "${name}" is reserved`, 'Choose another');
      else if (taken.has(folded)) report(keys, `the name is taken by ${taken.get(folded)}`, 'Rename one of the two');
      else taken.set(folded, `[${section}.${name}]`);
    }
  }
}

function readKind(given: unknown, kinds: string[], keys: string[], report: Report): string | undefined {
  if (typeof given === 'string' && kinds.includes(given)) return given;
  const problem = given === undefined ? 'is missing' : `unknown kind ${JSON.stringify(given)}`;
  report([...keys, 'kind'], problem, suggestion(typeof given === 'string' ? given : '', kinds));
  return undefined;
}

function readNamedFiles(
  { files }: Reading,
  keys: string[],
  schema: z.ZodObject,
  settings: Record<string, unknown>,
): void {
  for (const { key, name, meta } of fieldsOf(schema)) {
    const given = meta.isFile ? settings[key] : undefined;
    if (typeof given === 'string') files.read([...keys, name], given, (text) => text);
    if (Array.isArray(given))
      given.forEach((path: string, at) => files.read([...keys, name, at], path, (text) => text));
  }
}

/** Undefined if the file that declares further keys cannot be read. */
function readDeviceSchema(
  { files }: Reading,
  kind: DeviceKind,
  table: TomlTable,
  keys: string[],
): z.ZodObject | undefined {
  const field = fieldsOf(kind.schema).find(({ key }) => key === kind.furtherKeys?.fileKey);
  const path = field && table[field.name];
  if (!field || typeof path !== 'string') return kind.schema;
  return files.read([...keys, field.name], path, (text) => deviceSchemaOf(kind, text));
}

function readDevices(reading: Reading): DeviceSetup[] {
  const kinds = DEVICE_KINDS.map(({ kind }) => kind);
  return namedTables(reading, 'devices').flatMap(([name, { kind: given, ...table }]) => {
    const keys = ['devices', name];
    const kind = readKind(given, kinds, keys, reading.report);
    const schema = kind && readDeviceSchema(reading, deviceKindOf(kind), table, keys);
    const settings = schema && reading.reader.table(schema, table, keys);
    if (!kind || !settings) return [];
    readNamedFiles(reading, keys, deviceKindOf(kind).schema, settings);
    return [{ name, kind, settings }];
  });
}

function checkDevices(setup: Setup, { report, notes }: Reading): void {
  for (const device of setup.devices) {
    const kind = deviceKindOf(device.kind);
    notes.push(...(kind.notes?.(device, setup) ?? []));
    for (const { key, problem, remedy } of kind.check?.(device, setup) ?? []) {
      let fields = fieldsOf(kind.schema);
      const names = key.split('.').map((part) => {
        const field = fields.find((candidate) => candidate.key === part);
        fields = field && 'shape' in field.schema ? fieldsOf(field.schema as typeof kind.schema) : [];
        return field?.name ?? part;
      });
      report(['devices', device.name, ...names], problem, remedy);
    }
  }
}

/** Complete only if nothing was reported. */
function readSections(reading: Reading): Partial<Setup> {
  const { document, reader, report } = reading;
  const { root } = document;
  const { kind: givenKind, ...settings } = isTable(root.pipeline) ? root.pipeline : { kind: undefined };
  const kind = readKind(givenKind, pipelineKinds(), ['pipeline'], report);
  const pipeline = kind === undefined ? undefined : definitionOf(kind);
  const known = [...FIXED_KEYS, 'devices', ...(pipeline ? (pipeline.sections?.names ?? []) : NAMED_SECTIONS)];
  for (const name of Object.keys(root)) if (!known.includes(name)) reader.refuseUnknown([name], known);
  checkNames(reading);

  const pipelineSettings = pipeline && reader.table(pipeline.schema, settings, ['pipeline']);
  if (pipeline && pipelineSettings) readNamedFiles(reading, ['pipeline'], pipeline.schema, pipelineSettings);

  const head = Object.fromEntries(Object.entries(root).filter(([name]) => Object.hasOwn(headSchema.shape, name)));
  const sections = Object.entries(SECTIONS)
    .filter(([name]) => name !== 'simulation' || name in root)
    .map(([name, schema]) => [name, reader.table(schema, root[name], [name])] as const);
  return {
    ...reader.table(headSchema, head, []),
    text: document.text,
    pipeline: pipeline && ({ kind, settings: pipelineSettings } as Setup['pipeline']),
    ...Object.fromEntries(sections),
    ...(pipeline?.sections?.read(reading) ?? { planes: [], scatterers: [], chips: {} }),
    devices: readDevices(reading),
    files: reading.files.texts,
  };
}

/** Throws a `SetupError` with every problem found. */
export function readSetup(text: string, origin: SetupOrigin): { setup: Setup; references: FileReference[] } {
  const { place = 'setup', folder, previous } = origin;
  const document = new TomlDocument(text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'), place);
  const problems: SetupProblem[] = [];
  const report: Report = (keys, problem, remedy) => {
    problems.push({ ...document.positionOf(keys), path: parameterPath(keys), problem, remedy });
  };
  const files = new SetupFiles(report, folder, previous?.files ?? {});
  const notes: string[] = [];
  const reading = { document, report, notes, files, previous, reader: new TableReader(report, homesOf) };
  const setup = readSections(reading) as Setup;
  if (problems.length === 0) {
    checkPipeline(setup, reading);
    checkDevices(setup, reading);
    checkDataLinks(setup, report);
  }
  if (notes.length > 0) setup.notes = [...new Set(notes)];
  if (problems.length === 0) return { setup, references: files.references };
  problems.sort((a, b) => a.line - b.line);
  throw new SetupError(place, problems);
}
