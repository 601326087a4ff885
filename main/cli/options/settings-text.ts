import { z } from 'zod';
import { InputError } from '../../../common/text/errors.js';
import { parseQuantity, readNumber } from '../../../common/parameters/units.js';
import { allowedValues, defaultOf, type Field, fieldsOf, plain } from '../../formats/toml/fields.js';
import { suggestion } from '../../formats/toml/problems.js';

/** One setting as a user wrote it. `place` names the flag in messages. */
export interface Assignment {
  key: string;
  text: string;
  place: string;
}

type Parameter = Field & { group: string };
type Groups = Record<string, z.ZodObject>;

/** Names are spelt like flags: `time-window`. */
function parametersOf(groups: Groups): Parameter[] {
  return Object.entries(groups).flatMap(([group, schema]) =>
    fieldsOf(schema).map((field) => ({ ...field, group, name: field.name.replaceAll('_', '-') })),
  );
}

function parseValue(parameter: Parameter, { key, text, place }: Assignment): unknown {
  const { unit } = parameter.meta;
  // A key that carries its unit says what a bare number means.
  const bareUnit = plain(key) === plain(parameter.key) ? unit : undefined;
  let value: unknown = text;
  if (unit) value = parseQuantity(text, unit, place, { bareUnit });
  else if (parameter.schema instanceof z.ZodNumber && text.trim() !== '') value = readNumber(text, place).value;
  if (parameter.schema.safeParse(value).success) return value;
  throw new InputError(place, `"${text}" is not allowed`, `Give ${allowedValues(parameter.schema, unit)}`);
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
      throw new InputError(assignment.place, 'unknown setting', suggestion(assignment.key, names));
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
  const lines = parametersOf(groups).map((parameter) => {
    const { name, meta } = parameter;
    const fallback = defaultOf(parameter) as string | number | undefined;
    const shown = fallback === undefined ? 'derived' : `${fallback}${meta.unit ?? ''}`;
    return `  ${name.padEnd(22)} ${meta.description} (${shown})`;
  });
  return lines.join('\n');
}
