import type { ReactNode } from 'react';
import { z } from 'zod';
import { numberIn, type ParameterShape } from '../../common/parameters/parameter-text.js';
import type { ParameterMeta } from '../../common/parameters/parameters.js';
import { ParameterField, type ParameterFieldProps } from './parameter-field.js';

function shapeOf(declared: z.ZodType): ParameterShape & { description?: string; default?: number } {
  const schema = (
    declared instanceof z.ZodDefault || declared instanceof z.ZodOptional ? declared.unwrap() : declared
  ) as z.ZodNumber;
  const { description, unit } = schema.meta() as Partial<ParameterMeta>;
  const type = schema.format === 'safeint' ? 'integer' : 'number';
  return {
    type,
    unit,
    description,
    min: schema.minValue!,
    max: schema.maxValue!,
    default: declared.safeParse(undefined).data as number | undefined,
  };
}

/** The number that was typed for a declared quantity; undefined if none was. Throws an `InputError`. */
export function declaredValue(schema: z.ZodType, text = ''): number | undefined {
  return text.trim() === '' ? undefined : numberIn(text, shapeOf(schema));
}

/** A field for an optional number of a request, from its declaration. Its help is its tooltip, unless it `isInFull`. */
export function DeclaredField({
  schema,
  isInFull,
  ...field
}: { schema: z.ZodType; isInFull?: boolean } & Omit<ParameterFieldProps, 'parameter'>): ReactNode {
  const shape = shapeOf(schema);
  if (isInFull) return <ParameterField {...field} parameter={shape} />;
  return (
    <div title={shape.description}>
      <p className="remark">{field.label}</p>
      <ParameterField {...field} isBare parameter={shape} />
    </div>
  );
}
