import type { z } from 'zod';
import { InputError } from '../../../common/text/errors.js';
import { numberIn } from '../../../common/parameters/parameter-text.js';
import { unwrapped, rangeOf, typeOf } from '../../formats/toml/fields.js';

/** The value of an option, in the unit and within the range that its schema declares. */
export function quantityOption(flag: string, text: string | undefined, declared: z.ZodType): number | undefined {
  if (text === undefined) return undefined;
  const { schema, meta } = unwrapped(declared);
  try {
    return numberIn(text, {
      type: typeOf(schema) === 'integer' ? 'integer' : 'number',
      unit: meta.unit,
      ...rangeOf(schema),
    });
  } catch (error) {
    throw error instanceof InputError ? new InputError(flag, error.problem, error.remedy) : error;
  }
}

/** A parser of options that may be repeated. */
export const repeated = (text: string, all: string[] = []): string[] => [...all, text];
