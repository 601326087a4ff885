import { z } from 'zod';
import type { ParameterMeta } from '../../../common/parameters/parameters.js';
import type { ParameterInfo } from '../../../common/parameters/parameters.js';

/** One key of a zod object, with all that its declaration says. */
export interface Field {
  /** As the schema spells it: `timeWindowNs`. */
  key: string;
  /** As setups spell it: `time_window`. */
  name: string;
  declared: z.ZodType;
  /** Without `optional` and `default`. */
  schema: z.ZodType;
  meta: Partial<ParameterMeta>;
}

export function unwrapped(declared: z.ZodType): Pick<Field, 'schema' | 'meta'> {
  const own = (declared.meta() ?? {}) as Partial<ParameterMeta>;
  const isWrapper =
    declared instanceof z.ZodDefault || declared instanceof z.ZodPrefault || declared instanceof z.ZodOptional;
  if (!isWrapper) return { schema: declared, meta: own };
  const inner = unwrapped(declared.unwrap() as z.ZodType);
  return { schema: inner.schema, meta: { ...inner.meta, ...own } };
}

/** What a list holds at `index`; undefined if `schema` is no list. */
export function itemOf(schema: z.ZodType, index = 0): z.ZodType | undefined {
  if (schema instanceof z.ZodArray) return schema.element as z.ZodType;
  return schema instanceof z.ZodTuple ? ((schema.def.items[index] ?? schema.def.items[0]) as z.ZodType) : undefined;
}

/** A list may leave its unit to its items. */
function unitOf(declared: z.ZodType): string | undefined {
  const { schema, meta } = unwrapped(declared);
  const item = itemOf(schema);
  return meta.unit ?? (item && unitOf(item));
}

function nameOf(key: string, unit: string | undefined): string {
  // Names that begin with a capital are somebody else's, such as a chip's DACs.
  if (/^[A-Z]/.test(key)) return key;
  const parts = unit?.split('/') ?? [];
  const suffix = parts.map((part) => part[0].toUpperCase() + part.slice(1)).join('Per');
  const ending = [suffix, suffix.replace(/^Deg(?=C)/, '')].find((candidate) => key.endsWith(candidate)) ?? '';
  return key.slice(0, key.length - ending.length).replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
}

/** Every change of a setup lists its parameters several times over, and a schema never changes. */
const knownFields = new WeakMap<z.ZodObject, readonly Field[]>();

export function fieldsOf(object: z.ZodObject): readonly Field[] {
  const fields = knownFields.get(object) ?? readFields(object);
  knownFields.set(object, fields);
  return fields;
}

function readFields({ shape }: z.ZodObject): Field[] {
  return Object.entries<z.ZodType>(shape).map(([key, declared]) => {
    const { schema, meta } = unwrapped(declared);
    const unit = unitOf(declared);
    return { key, name: meta.isVerbatim ? key : nameOf(key, unit), declared, schema, meta: { ...meta, unit } };
  });
}

export const isRequired = ({ declared }: Field): boolean => !declared.safeParse(undefined).success;

export const defaultOf = ({ declared }: Field): unknown => declared.safeParse(undefined).data;

/** For comparing names whatever their case and separators. */
export const plain = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, '');

export function choicesOf(schema: z.ZodType): string[] | undefined {
  if (schema instanceof z.ZodEnum) return schema.options.map(String);
  return schema instanceof z.ZodLiteral ? [...schema.values].map(String) : undefined;
}

/** `nested`: a list of lists or of tables, which forms show as TOML text. */
export function typeOf(schema: z.ZodType): ParameterInfo['type'] | 'nested' {
  if (schema instanceof z.ZodNumber) return schema.format === 'safeint' ? 'integer' : 'number';
  if (schema instanceof z.ZodBoolean) return 'boolean';
  if (choicesOf(schema)) return 'choice';
  if (schema.def.type === 'string') return 'text';
  const item = itemOf(schema);
  const itemType = item && typeOf(unwrapped(item).schema);
  if (itemType === 'number' || itemType === 'integer') return 'numbers';
  return itemType === 'text' || itemType === 'choice' ? 'texts' : 'nested';
}

/** The limits of a number, or of a list's numbers. */
export function rangeOf(schema: z.ZodType): { min?: number; max?: number } {
  const item = itemOf(schema);
  if (item) return rangeOf(unwrapped(item).schema);
  if (!(schema instanceof z.ZodNumber)) return {};
  const limit = (value: number | null): number | undefined =>
    value !== null && Math.abs(value) < Number.MAX_SAFE_INTEGER ? value : undefined;
  return { min: limit(schema.minValue), max: limit(schema.maxValue) };
}

/** Ends the sentence "Give ...". */
export function allowedValues(schema: z.ZodType, unit = ''): string {
  const type = typeOf(schema);
  if (type === 'choice') return `one of ${choicesOf(schema)?.join(', ')}`;
  if (type === 'boolean') return 'true or false';
  if (type === 'text') return 'text in quotes';
  if (schema instanceof z.ZodTuple) {
    const items = schema.def.items.map((item) => allowedValues(unwrapped(item as z.ZodType).schema, unit));
    return new Set(items).size > 1 ? `[${items.join(', ')}]` : `a list of ${items.length}, each ${items[0]}`;
  }
  const item = itemOf(schema);
  if (item) return `a list, each ${allowedValues(unwrapped(item).schema, unit)}`;
  if (type === 'nested') return 'a table';
  const { min, max } = rangeOf(schema);
  const from = min === undefined ? '' : ` from ${min}${unit}`;
  const to = max === undefined ? '' : ` ${from ? 'to' : 'up to'} ${max}${unit}`;
  return `${type === 'integer' ? 'a whole number' : 'a value'}${from}${to}`;
}

/** The same object, with `flags` on the keys named, or on all. */
export function flagged<Schema extends z.ZodObject>(
  object: Schema,
  flags: Pick<ParameterMeta, 'isLive' | 'isExpert'>,
  keys: (keyof Schema['shape'] & string)[] = Object.keys(object.shape),
): Schema {
  const shape = object.shape as Record<string, z.ZodType>;
  const changed = keys.map((key) => [key, shape[key].meta({ ...shape[key].meta(), ...flags })]);
  return object.safeExtend(Object.fromEntries(changed) as Record<string, z.ZodType>) as unknown as Schema;
}
