import { z } from 'zod';
import { InputError } from '../../common/errors.js';
import type { ParameterMeta } from '../../common/parameters.js';
import { closestWord } from '../../common/suggest.js';
import { parseQuantity } from '../../common/units.js';

/** One setting as a user wrote it. `place` names the flag in messages. */
export interface Assignment {
  key: string;
  text: string;
  place: string;
}

interface Parameter {
  group: string;
  key: string;
  /** The key without its unit, as a flag would spell it: `time-window` for `timeWindowNs`. */
  name: string;
  schema: z.ZodType;
  meta: Partial<ParameterMeta>;
}

type Groups = Record<string, z.ZodObject>;

const plain = (name: string): string => name.toLowerCase().replace(/[-_]/g, '');

function unwrapped(schema: z.ZodType): z.ZodType {
  const isWrapper = schema instanceof z.ZodDefault || schema instanceof z.ZodOptional;
  return isWrapper ? unwrapped(schema.unwrap() as z.ZodType) : schema;
}

function parametersOf(groups: Groups): Parameter[] {
  return Object.entries(groups).flatMap(([group, { shape }]) =>
    Object.entries<z.ZodType>(shape).map(([key, declared]) => {
      const schema = unwrapped(declared);
      const meta = (schema.meta() ?? {}) as Partial<ParameterMeta>;
      const stem = key.replace(new RegExp(`${meta.unit ?? ''}$`, 'i'), '');
      return { group, key, name: stem.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`), schema, meta };
    }),
  );
}

function allowedValues({ schema, meta: { unit = '' } }: Parameter): string {
  if (schema instanceof z.ZodEnum) return `one of ${schema.options.join(', ')}`;
  const { minValue, maxValue, format } = schema as z.ZodNumber;
  return `${format === 'safeint' ? 'a whole number' : 'a value'} from ${minValue}${unit} to ${maxValue}${unit}`;
}

function parseValue(parameter: Parameter, { key, text, place }: Assignment): unknown {
  const { unit } = parameter.meta;
  // A key that carries its unit says what a bare number means.
  const bareUnit = plain(key) === plain(parameter.key) ? unit : undefined;
  let value: unknown = text;
  if (unit) value = parseQuantity(text, unit, place, { bareUnit });
  else if (parameter.schema instanceof z.ZodNumber && text.trim() !== '') value = Number(text);
  if (parameter.schema.safeParse(value).success) return value;
  throw new InputError(place, `"${text}" is not allowed`, `Give ${allowedValues(parameter)}`);
}

export function splitAssignment(text: string, flag: string): Assignment {
  const match = /^([^=]+)=(.*)$/.exec(text);
  if (!match) throw new InputError(flag, `"${text}" is not key=value`, 'Write it like time-window=50ns');
  return { key: match[1].trim(), text: match[2].trim(), place: `${flag} ${match[1].trim()}` };
}

/** Sorts settings into the groups whose schemas declare them, converted to the declared units and checked. */
export function parseSettings(groups: Groups, assignments: Assignment[]): Record<string, Record<string, unknown>> {
  const parameters = parametersOf(groups);
  const values = Object.fromEntries<Record<string, unknown>>(Object.keys(groups).map((group) => [group, {}]));
  for (const assignment of assignments) {
    const parameter = parameters.find(({ key, name }) => [plain(key), plain(name)].includes(plain(assignment.key)));
    if (!parameter) {
      const names = parameters.map(({ name }) => name);
      const guess = closestWord(assignment.key, names);
      throw new InputError(
        assignment.place,
        'unknown setting',
        guess ? `Try ${guess}` : `Use one of ${names.join(', ')}`,
      );
    }
    if (parameter.key in values[parameter.group]) {
      throw new InputError(assignment.place, `${parameter.name} is set twice`, 'Keep one of the two');
    }
    values[parameter.group][parameter.key] = parseValue(parameter, assignment);
  }
  return values;
}

/** A line of help for every setting. */
export function describeSettings(groups: Groups): string {
  const lines = parametersOf(groups).map(({ group, key, name, meta }) => {
    const fallback = (groups[group].parse({}) as Record<string, string | number | undefined>)[key];
    const shown = fallback === undefined ? 'derived' : `${fallback}${meta.unit ?? ''}`;
    return `  ${name.padEnd(22)} ${meta.description} (${shown})`;
  });
  return lines.join('\n');
}
