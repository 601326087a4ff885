import { z } from 'zod';

/** What editors and the generated reference show beside a parameter. */
export interface ParameterMeta {
  description: string;
  /** The unit that the number is held in; text input may use any unit of the same dimension. */
  unit?: string;
  /** It can be changed during a run. */
  isLive?: boolean;
  /** It is locked during a shift. */
  isExpert?: boolean;
  /** It names a file, or a list of them, which are read into `Setup.files`. */
  isFile?: boolean;
  /** Its key is somebody else's, and is spelt in setups as it is. */
  isVerbatim?: boolean;
}

/** A real number with its unit, range and help text. */
export function quantity(unit: string | undefined, min: number, max: number, description: string): z.ZodNumber {
  return z
    .number()
    .min(min)
    .max(max)
    .meta({ description, unit } satisfies ParameterMeta);
}

/** Marks a parameter as one that can be changed during a run. */
export function live<Schema extends z.ZodType>(schema: Schema): Schema {
  return schema.meta({ ...schema.meta(), isLive: true });
}

/** A whole number with its range and help text. */
export function count(min: number, max: number, description: string): z.ZodNumber {
  return quantity(undefined, min, max, description).int().meta({ description });
}

export type ParameterValue = number | string | boolean | number[] | string[];

/** One settable value of a setup, for forms, `get`, `set` and scans. */
export interface ParameterInfo {
  /** `dut.threshold`, `dut.dacs.VN`. */
  path: string;
  description: string;
  type: 'number' | 'integer' | 'boolean' | 'choice' | 'text' | 'numbers' | 'texts';
  unit?: string;
  min?: number;
  max?: number;
  choices?: string[];
  default?: ParameterValue;
  /** Null where an optional parameter is not set. */
  value: ParameterValue | null;
  /** It can be changed during a run. */
  isLive: boolean;
  /** It is locked during a shift. */
  isExpert: boolean;
}
