import type { z } from 'zod';
import type { FormField, FormTable, TableTemplate } from '../../../common/setup/editing.js';
import type { Setup } from '../../../common/setup/setup.js';
import { typeOf } from '../../formats/toml/fields.js';
import { type Parameter, parametersIn } from '../../setup/parameters.js';
import { PIPELINE_DEFINITIONS } from '../../pipelines/definitions.js';
import type { KeyPath } from '../../formats/toml/problems.js';
import { declarations, tablesOf } from '../../setup/setup-tables.js';
import { isTable, type TomlDocument, type TomlTable } from '../../formats/toml/toml-document.js';
import { tomlValue } from '../../formats/toml/toml-edit.js';
import { isLockable } from './expert-lock.js';

/** The one fixed section whose mere presence changes a setup. */
const OPTIONAL_SECTION = 'simulation';

export interface Template extends TableTemplate {
  /** The key whose value, `variant`, chooses this schema. */
  variantKey?: string;
  schema: z.ZodObject;
}

interface Table {
  keys: string[];
  schema: z.ZodObject;
  variant?: string;
}

export function valueAt(root: TomlTable, keys: KeyPath): unknown {
  return keys.reduce<unknown>((value, key) => (isTable(value) ? value[key] : undefined), root);
}

/** Every kind of table that the draft's pipeline allows. */
function templatesFor({ root }: TomlDocument): Template[] {
  const kind = valueAt(root, ['pipeline', 'kind']);
  const sectionsOf = (isOwn: boolean): string[] =>
    PIPELINE_DEFINITIONS.flatMap((definition) =>
      (definition.kind === kind) === isOwn ? (definition.sections?.names ?? []) : [],
    );
  const foreign = sectionsOf(false).filter((section) => !sectionsOf(true).includes(section));
  return declarations().flatMap(({ header, variant: choice, schema }) => {
    const [, section = '', name] = (/^\[(\w+)(\.NAME)?\]$/.exec(header) ?? []) as (string | undefined)[];
    const [, variantKey, variant] = (/^(\w+) = "(.*)"$/.exec(choice ?? '') ?? []) as (string | undefined)[];
    const id = variant ? `${section}/${variant}` : section;
    return foreign.includes(section) ? [] : { id, section, variantKey, variant, needsName: name !== undefined, schema };
  });
}

export function addableTo(document: TomlDocument): Template[] {
  return templatesFor(document).filter(
    ({ section, needsName }) => needsName || (section === OPTIONAL_SECTION && !(section in document.root)),
  );
}

/** From the text, valid or not, so that a form can mend a faulty draft. `known` supplies chips that are not built in. */
function tablesIn(document: TomlDocument, known: Setup): Table[] {
  const templates = templatesFor(document);
  const knownTables = tablesOf(known);
  const places = [...new Set(templates.map(({ section }) => section))].flatMap((section) => {
    const given = document.root[section];
    if (section === OPTIONAL_SECTION && given === undefined) return [];
    if (!templates.some((one) => one.section === section && one.needsName)) return [section ? [section] : []];
    return isTable(given) ? Object.keys(given).map((name) => [section, name]) : [];
  });
  return places.map((keys) => {
    const candidates = templates.filter(({ section }) => section === (keys[0] ?? ''));
    const [{ variantKey }] = candidates;
    const written = variantKey && valueAt(document.root, [...keys, variantKey]);
    const variant = typeof written === 'string' ? written : undefined;
    const chosen =
      candidates.find((candidate) => candidate.variant === variant) ??
      knownTables.find((table) => table.keys.join('.') === keys.join('.')) ??
      candidates[0];
    return { keys, variant, schema: chosen.schema };
  });
}

export function parametersOfDraft(document: TomlDocument, known: Setup): Parameter[] {
  return tablesIn(document, known).flatMap((table) => parametersIn({ ...table, values: {} }));
}

function fieldOf({ keys, field, info }: Parameter, { root }: TomlDocument): FormField {
  const written = valueAt(root, keys);
  const plain = (value: unknown): string => (typeof value === 'string' ? value : tomlValue(value));
  const isList = Array.isArray(written) && written.length > 0 && typeOf(field.schema) !== 'nested';
  const text = written === undefined ? '' : isList ? written.map(plain).join(', ') : plain(written);
  return { ...info, isExpert: isLockable(info), keys: keys.map(String), text };
}

export function formOf(document: TomlDocument, known: Setup): { tables: FormTable[]; templates: TableTemplate[] } {
  const tables = tablesIn(document, known).map(({ keys, schema, variant }) => ({
    keys,
    variant,
    isRemovable: keys.length > 1 || keys[0] === OPTIONAL_SECTION,
    line: valueAt(document.root, keys) === undefined ? null : document.positionOf(keys).line,
    fields: parametersIn({ keys, schema, values: {} }).map((parameter) => fieldOf(parameter, document)),
  }));
  const templates = addableTo(document).map(({ id, section, variant, needsName }) => ({
    id,
    section,
    variant,
    needsName,
  }));
  return { tables, templates };
}
