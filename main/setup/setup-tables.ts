import { z } from 'zod';
import { InputError } from '../../common/text/errors.js';
import type { DeviceSetup, Setup } from '../../common/setup/setup.js';
import type { DataLink } from '../dataplane/data-link.js';
import type { DeviceKind } from '../devices/device.js';
import { DEVICE_KINDS } from '../devices/kinds.js';
import { fieldsOf } from '../formats/toml/fields.js';
import { definitionOf, pipelineKinds } from '../pipelines/definitions.js';
import { suggestion } from '../formats/toml/problems.js';
import { type SetupTable, type TableDeclaration } from '../formats/toml/reading.js';
import { headSchema, kindField, SECTIONS } from './sections.js';

export function deviceKindOf(name: string): DeviceKind {
  const found = DEVICE_KINDS.find(({ kind }) => kind === name);
  if (found) return found;
  const kinds = DEVICE_KINDS.map(({ kind }) => kind);
  throw new InputError('devices', `unknown kind "${name}"`, suggestion(name, kinds));
}

export function dataLinkOf(device: DeviceSetup, setup: Setup): DataLink | undefined {
  return deviceKindOf(device.kind).dataLink?.(device, setup);
}

/** With the further keys that this text of its file declares. */
export function deviceSchemaOf({ schema, furtherKeys }: DeviceKind, text: string): z.ZodObject {
  return furtherKeys ? schema.extend(furtherKeys.shapeOf(text)) : schema;
}

const withKind = (kind: string, { shape }: z.ZodObject, description: string): z.ZodObject =>
  z.strictObject({ kind: kindField([kind], description), ...shape });

const pipelineSchema = (kind: string): z.ZodObject =>
  withKind(kind, definitionOf(kind).schema, 'How the data are reconstructed');

export function declarations(): TableDeclaration[] {
  return [
    { header: 'the top of the file', schema: headSchema },
    ...pipelineKinds().flatMap((kind) => [
      { header: '[pipeline]', variant: `kind = "${kind}"`, schema: pipelineSchema(kind) },
      ...(definitionOf(kind).sections?.declarations() ?? []),
    ]),
    ...Object.entries(SECTIONS).map(([name, schema]) => ({ header: `[${name}]`, schema })),
    ...DEVICE_KINDS.map(({ kind, title, schema }) => ({
      header: '[devices.NAME]',
      variant: `kind = "${kind}"`,
      schema: withKind(kind, schema, title),
    })),
  ];
}

/** The sections that have a key of this name. */
export function homesOf(name: string): string[] {
  const homes = declarations().filter(({ schema }) => fieldsOf(schema).some((field) => field.name === name));
  const kindsIn = (header: string): string =>
    homes
      .flatMap((home) => (home.header === header && home.variant?.startsWith('kind') ? [home.variant] : []))
      .join(' or ');
  return [...new Set(homes.map(({ header }) => header))].map((header) =>
    header === '[devices.NAME]' ? `${header} with ${kindsIn(header)}` : header,
  );
}

export function tablesOf(setup: Setup): SetupTable[] {
  const { kind, settings } = setup.pipeline;
  return [
    { keys: [], schema: headSchema, values: setup },
    { keys: ['pipeline'], schema: pipelineSchema(kind), values: { kind, ...settings } },
    ...Object.entries(SECTIONS).flatMap(([name, schema]) => {
      const values = setup[name as keyof typeof SECTIONS];
      return values ? [{ keys: [name], schema, values }] : [];
    }),
    ...(definitionOf(kind).sections?.tablesOf(setup) ?? []),
    ...setup.devices.map(({ name, kind, settings }) => {
      const known = deviceKindOf(kind);
      const { title, furtherKeys } = known;
      const schema = deviceSchemaOf(known, furtherKeys ? setup.files[settings[furtherKeys.fileKey] as string] : '');
      return { keys: ['devices', name], schema: withKind(kind, schema, title), values: { kind, ...settings } };
    }),
  ];
}
