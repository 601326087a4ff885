import { z } from 'zod';
import { InputError } from '../../common/text/errors.js';
import { attempt } from '../../common/parameters/number-list.js';
import { readNumbers } from '../../common/parameters/parameter-text.js';
import type { ParameterMeta } from '../../common/parameters/parameters.js';
import type { ParameterInfo, ParameterValue } from '../../common/parameters/parameters.js';
import type { Setup } from '../../common/setup/setup.js';
import { closestWord } from '../../common/text/suggest.js';
import { formatQuantity, readNumber, readQuantity } from '../../common/parameters/units.js';
import { editSetup, fingerprint } from './edit-setup.js';
import {
  choicesOf,
  defaultOf,
  type Field,
  fieldsOf,
  itemOf,
  rangeOf,
  typeOf,
  unwrapped,
} from '../formats/toml/fields.js';
import { type KeyPath, parameterPath } from '../formats/toml/problems.js';
import type { SetupTable } from '../formats/toml/reading.js';
import { tablesOf } from './setup-tables.js';
import { TomlDocument, type TomlTable } from '../formats/toml/toml-document.js';
import { tomlValue } from '../formats/toml/toml-edit.js';

export { exportSetup } from './export-setup.js';
export { withGeometry, withPlaneMask, withTrims } from './edit-planes.js';

export interface Parameter {
  keys: KeyPath;
  field: Field;
  info: ParameterInfo;
}

const NOT_SET = 'not set';

/** A table of quantities as a setup has it. */
function withUnits(value: unknown, { schema, meta: { unit } }: Field): unknown {
  if (!(schema instanceof z.ZodRecord) || !unit) return value;
  const entries = Object.entries(value as Record<string, number>);
  return Object.fromEntries(entries.map(([name, number]) => [name, formatQuantity(number, unit)]));
}

function infoOf(keys: KeyPath, field: Field, value: unknown): ParameterInfo {
  const { schema, meta } = field;
  const type = typeOf(schema);
  const shown = (given: unknown): ParameterValue | undefined =>
    type === 'nested' && given !== undefined
      ? tomlValue(withUnits(given, field))
      : (given as ParameterValue | undefined);
  const optional = { unit: meta.unit, choices: choicesOf(schema), default: shown(defaultOf(field)) };
  const known = Object.entries({ ...optional, ...(type === 'nested' ? {} : rangeOf(schema)) });
  return {
    path: parameterPath(keys),
    description: meta.description ?? '',
    type: type === 'nested' ? 'text' : type,
    ...Object.fromEntries(known.filter(([, given]) => given !== undefined)),
    value: shown(value) ?? null,
    isLive: meta.isLive ?? false,
    isExpert: meta.isExpert ?? false,
  };
}

/** The keys of a table and of the tables in it, which inherit its flags. */
export function parametersIn({ keys, schema, values }: SetupTable, outer: Partial<ParameterMeta> = {}): Parameter[] {
  return fieldsOf(schema).flatMap((own) => {
    const field = { ...own, meta: { isLive: outer.isLive, isExpert: outer.isExpert, ...own.meta } };
    const [path, value] = [[...keys, field.name], (values as TomlTable)[field.key]];
    if (!(field.schema instanceof z.ZodObject)) return [{ keys: path, field, info: infoOf(path, field, value) }];
    return parametersIn({ keys: path, schema: field.schema, values: value ?? {} }, field.meta);
  });
}

const parametersOf = (setup: Setup): Parameter[] => tablesOf(setup).flatMap((table) => parametersIn(table));

export function listParameters(setup: Setup): ParameterInfo[] {
  return parametersOf(setup).map(({ info }) => info);
}

/** A parameter that has no default is at it while it is not set. */
export const isAtDefault = (info: ParameterInfo): boolean =>
  JSON.stringify(info.value) === JSON.stringify(info.default ?? null);

/** Text that `withParameter` takes back. */
export function formatParameter({ value, unit }: Pick<ParameterInfo, 'value' | 'unit'>): string {
  const one = (item: number | string | boolean): string =>
    typeof item === 'number' && unit ? formatQuantity(item, unit) : String(item);
  if (value === null) return NOT_SET;
  return Array.isArray(value) ? `[${value.map(one).join(', ')}]` : one(value);
}

function matching(setup: Setup, path: string): Parameter[] {
  const all = parametersOf(setup);
  const found = all.filter(({ keys, info }) =>
    [info.path, keys.join('.'), ...(keys[0] === 'planes' ? [['*', ...keys.slice(2)].join('.')] : [])].includes(path),
  );
  if (found.length > 0) return found;
  const paths = all.map(({ info }) => info.path);
  const [owner, name] = [path.split('.')[0], path.split('.').at(-1)];
  const siblings = paths.filter((other) => other.startsWith(`${owner}.`));
  const isSameName = (other: string): boolean => `.${other}`.toLowerCase().endsWith(`.${path.toLowerCase()}`);
  const guess =
    paths.find((other) => path.includes('.') && isSameName(other)) ??
    closestWord(path, paths) ??
    paths.filter((other) => other.endsWith(`.${name}`)).join(' or ');
  const owners = [...new Set(paths.filter((other) => other.includes('.')).map((other) => other.split('.')[0]))];
  const choices = siblings.length > 0 ? `Use one of ${siblings.join(', ')}` : `Begin with one of ${owners.join(', ')}`;
  throw new InputError(path, 'unknown parameter', guess ? `Try ${guess}` : choices);
}

/** The parameter at `path`, or those of all planes for `*.threshold`. */
export function findParameters(setup: Setup, path: string): ParameterInfo[] {
  return matching(setup, path).map(({ info }) => info);
}

function itemsOf(list: string): string[] {
  const items = list.replace(/^\[|\]$/g, '').split(',');
  const words = items.map((item) => item.trim().replace(/^"(.*)"$/, '$1'));
  return words.join('') === '' ? [] : words;
}

/** Undefined if the text is no list at all. The validator says what is wrong with the items of one that is. */
function numbersListedIn(list: string, unit: string | undefined): string[] | undefined {
  const readings = attempt(() => readNumbers(list, { type: 'numbers', unit }));
  if (!(readings instanceof InputError)) return readings.map(({ text }) => text);
  const items = itemsOf(list);
  return items.length === 1 && !/^\[|"/.test(list) ? undefined : items;
}

/** What a user would have written in the file. Quantities stay text, so that no digit changes. */
export function tomlValueOf(text: string, schema: z.ZodType, unit: string | undefined): unknown {
  const type = typeOf(schema);
  if (type === 'nested') {
    try {
      return new TomlDocument(`value = ${text}`).root.value;
    } catch {
      // The validator says what is wanted instead.
      return text;
    }
  }
  if (type === 'numbers' || type === 'texts') {
    const items = type === 'numbers' ? numbersListedIn(text, unit) : itemsOf(text);
    return items?.map((item) => tomlValueOf(item, unwrapped(itemOf(schema)!).schema, unit)) ?? text;
  }
  if (type === 'boolean' && /^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  if (!(schema instanceof z.ZodNumber)) return text;
  const read = attempt(() => (unit ? readQuantity(text, unit, '').text : readNumber(text, '').value));
  return read instanceof InputError ? text : read;
}

/** A validated new setup, whose text differs in this value alone. The text `default` removes the key. */
export function withParameter(setup: Setup, path: string, text: string): Setup {
  const trimmed = text.trim();
  const edits = matching(setup, path).map(({ keys, field: { schema, meta } }) => ({
    keys,
    value: trimmed === 'default' || trimmed === NOT_SET ? undefined : tomlValueOf(trimmed, schema, meta.unit),
  }));
  return editSetup(setup, edits);
}

export interface SetupDifference {
  path: string;
  /** As `formatParameter` gives them. */
  from: string;
  to: string;
  isLive: boolean;
}

/** Every parameter that differs, also where a file keeps its name and changes its contents. */
export function diffSetups(a: Setup, b: Setup): SetupDifference[] {
  const [before, after] = [a, b].map((setup) => new Map(listParameters(setup).map((info) => [info.path, info])));
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((path) => {
    const infos = [before.get(path), after.get(path)];
    const [from, to] = infos.map((info) => (info ? formatParameter(info) : NOT_SET));
    const isLive = infos.every((info) => info?.isLive);
    if (from !== to) return [{ path, from, to, isLive }];
    const [old, now] = [a, b].map(({ files }) => (Object.hasOwn(files, from) ? files[from] : ''));
    return old === now
      ? []
      : [{ path, from: `${from} (${fingerprint(old)})`, to: `${to} (${fingerprint(now)})`, isLive }];
  });
}
