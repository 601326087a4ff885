import { z } from 'zod';
import { InputError } from '../../../common/text/errors.js';
import { closestWord } from '../../../common/text/suggest.js';
import { parseQuantity } from '../../../common/parameters/units.js';
import { allowedValues, choicesOf, fieldsOf, isRequired, itemOf, plain, typeOf, unwrapped } from './fields.js';
import { type KeyPath, NAMED_SECTIONS, type Report, suggestion } from './problems.js';
import { isTable, type TomlTable } from './toml-document.js';
import { tomlValue } from './toml-edit.js';

function shown(value: unknown): string {
  const text = typeof value === 'number' ? String(value) : tomlValue(value);
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}

/** Turns TOML values into those of a schema. It reports every problem, and gives undefined for what it refuses. */
export class TableReader {
  constructor(
    private readonly report: Report,
    /** The sections in which a key of this name is known. */
    private readonly homesOf: (name: string) => string[],
  ) {}

  table<Schema extends z.ZodObject>(schema: Schema, given: unknown, keys: KeyPath): z.output<Schema> | undefined {
    return this.value(schema, given ?? {}, keys) as z.output<Schema> | undefined;
  }

  refuseUnknown(keys: KeyPath, known: string[], meant?: string): undefined {
    const name = String(keys.at(-1));
    const homes = meant ? [] : this.homesOf(name);
    const isOfOtherPipeline =
      keys.length === 1 ? NAMED_SECTIONS.includes(name) : keys[0] === 'pipeline' && homes.includes('[pipeline]');
    if (isOfOtherPipeline) {
      return this.refuse(keys, `this kind of pipeline has no ${name}`, 'Remove it, or change pipeline.kind');
    }
    // Another kind of device may have the very key: a low-voltage supply's `voltage` is meant as `voltage1`.
    const isMisspelt = keys[0] === 'devices' && known.some((key) => key.replace(/\d+$/, '') === name);
    if (homes.length > 0 && !isMisspelt) {
      return this.refuse(keys, `${name} does not belong here`, `Move it to ${homes.join(' or ')}`);
    }
    return this.refuse(keys, 'unknown key', meant ? `Try ${meant}` : suggestion(name, known));
  }

  private refuse(keys: KeyPath, problem: string, remedy: string): undefined {
    this.report(keys, problem, remedy);
    return undefined;
  }

  private value(declared: z.ZodType, given: unknown, keys: KeyPath, outerUnit?: string): unknown {
    const { schema, meta } = unwrapped(declared);
    const unit = meta.unit ?? outerUnit;
    const converted = this.converted(schema, given, keys, unit);
    if (converted === undefined) return undefined;
    const { data, error } = schema.safeParse(converted);
    if (!error) return data;
    const [{ code, message, path }] = error.issues;
    const type = typeOf(schema);
    const isAboutLength = (code === 'too_big' || code === 'too_small') && !(schema instanceof z.ZodTuple);
    if (code === 'custom' || code === 'invalid_format' || (isAboutLength && type !== 'number' && type !== 'integer')) {
      const field = schema instanceof z.ZodObject ? fieldsOf(schema).find(({ key }) => key === path[0]) : undefined;
      return this.refuse(field ? [...keys, field.name] : keys, `${shown(given)} is not allowed`, message);
    }
    const guess = typeof given === 'string' ? closestWord(given, choicesOf(schema) ?? []) : undefined;
    const isQuoted = typeof given === 'string' && /^(true|false|-?[\d.]+)$/.test(given) && !unit && type !== 'choice';
    const remedy = guess ? `Try ${guess}` : `Give ${allowedValues(schema, unit)}${isQuoted ? ', without quotes' : ''}`;
    return this.refuse(keys, `${shown(given)} is not allowed`, remedy);
  }

  private converted(schema: z.ZodType, given: unknown, keys: KeyPath, unit: string | undefined): unknown {
    if (schema instanceof z.ZodNumber && unit) return this.quantity(given, keys, unit);
    if (Array.isArray(given) && itemOf(schema)) {
      const items = given.map((item, index) => this.value(itemOf(schema, index)!, item, [...keys, index], unit));
      return items.includes(undefined) ? undefined : items;
    }
    if (!isTable(given)) return given;
    if (schema instanceof z.ZodObject) return this.fields(schema, given, keys);
    if (schema instanceof z.ZodDiscriminatedUnion) {
      const tag = schema.def.discriminator;
      const options = schema.options as z.ZodObject[];
      const tags = options.map((option) => choicesOf(option.shape[tag] as z.ZodType) ?? []);
      const chosen = options.find((_, index) => tags[index].includes(given[tag] as string));
      if (chosen) return this.fields(chosen, given, keys);
      return this.refuse([...keys, tag], `missing or unknown ${tag}`, suggestion(String(given[tag]), tags.flat()));
    }
    if (!(schema instanceof z.ZodRecord)) return given;
    const entries = Object.entries(given).map(([name, item]) => [
      name,
      this.value(schema.valueType as z.ZodType, item, [...keys, name], unit),
    ]);
    return entries.some(([, item]) => item === undefined) ? undefined : Object.fromEntries(entries);
  }

  private quantity(given: unknown, keys: KeyPath, unit: string): unknown {
    if (typeof given === 'number') return this.refuse(keys, `${given} has no unit`, `Write it like "${given}${unit}"`);
    if (typeof given !== 'string') return given;
    try {
      // Word processors turn a minus into a dash.
      return parseQuantity(given.replace(/^\s*[–‑]/, '-'), unit, '') + 0;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return this.refuse(keys, error.problem, error.remedy);
    }
  }

  private fields(schema: z.ZodObject, given: TomlTable, keys: KeyPath): TomlTable | undefined {
    const fields = fieldsOf(schema);
    const names = fields.map(({ name }) => name);
    const unknown = Object.keys(given).filter((name) => !names.includes(name));
    for (const name of unknown) {
      const meant = fields.find((field) => [plain(field.key), plain(field.name)].includes(plain(name)));
      this.refuseUnknown([...keys, name], names, meant?.name);
    }
    const values: TomlTable = {};
    for (const field of fields) {
      const { key, name, declared, meta } = field;
      if (Object.hasOwn(given, name)) values[key] = this.value(declared, given[name], [...keys, name], meta.unit);
      else if (isRequired(field)) {
        const isMisspelt = unknown.some((other) => closestWord(other, names) === name);
        if (!isMisspelt) this.report([...keys, name], 'is missing', `Give ${allowedValues(field.schema, meta.unit)}`);
        values[key] = undefined;
      }
    }
    return unknown.length > 0 || Object.values(values).includes(undefined) ? undefined : values;
  }
}
