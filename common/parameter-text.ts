import { InputError } from './errors.js';
import type { ParameterInfo, ParameterValue } from './setup.js';
import { parseQuantity } from './units.js';

/** What a field needs to know of a parameter. */
export type ParameterShape = Pick<ParameterInfo, 'type' | 'unit' | 'min' | 'max' | 'choices'>;

/** Multiples that people use for a unit, as powers of ten, the largest first. */
const MULTIPLES: Partial<Record<string, Record<string, number>>> = {
  A: { A: 0, mA: -3, uA: -6, nA: -9, pA: -12 },
  B: { TB: 12, GB: 9, MB: 6, kB: 3, B: 0 },
  Hz: { GHz: 9, MHz: 6, kHz: 3, Hz: 0 },
  s: { s: 0, ms: -3, us: -6, ns: -9 },
  ns: { s: 9, ms: 6, us: 3, ns: 0 },
  mm: { km: 6, mm: 0 },
};

const BARE_NUMBER = /^[+−-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** A value in the multiple of its unit that reads best: 1e-5 A is 10 uA. */
export function scaled(value: number, unit: string): { value: number; unit: string } {
  const multiples = Object.entries(MULTIPLES[unit] ?? {});
  const [name, exponent] = multiples.find(([, power]) => Math.abs(value) >= Number(`1e${power}`)) ??
    (value === 0 ? undefined : multiples.at(-1)) ?? [unit, 0];
  const [digits, power] = value.toExponential().split('e');
  return { value: Number(`${digits}e${Number(power) - exponent}`), unit: name };
}

/** A value as a user would type it; empty if it is not set. */
export function parameterText(value: ParameterValue | null | undefined, unit?: string): string {
  if (value === null || value === undefined) return '';
  if (Array.isArray(value)) return value.map((item) => parameterText(item, unit)).join(', ');
  if (typeof value !== 'number') return String(value);
  const shown = scaled(value, unit ?? '');
  const isRound = Math.abs(shown.value) >= 1e6 && /0{5}$/.test(String(shown.value));
  return `${isRound ? shown.value.toExponential().replace('+', '') : shown.value}${shown.unit}`;
}

/** `0.4V to 1.2V`; empty without limits. */
export function rangeText({ min, max, unit }: ParameterShape): string {
  const [from, to] = [min, max].map((limit) => parameterText(limit, unit));
  if (from && to) return `${from} to ${to}`;
  return (from && `at least ${from}`) || (to && `at most ${to}`);
}

const itemsOf = (text: string): string[] =>
  text
    .replace(/^\s*\[|\]\s*$/g, '')
    .split(',')
    .map((item) => item.trim());

export const isBareNumber = (text: string): boolean => BARE_NUMBER.test(text.trim());

/** The unit that a text is written in, which a bare number typed in its place keeps. */
export function unitIn(text: string): string | undefined {
  const [first] = itemsOf(text);
  const unit = first.replace(/^[+−-]?[\d.]+(e[+-]?\d+)?\s*/i, '');
  return unit === first || unit === '' ? undefined : unit;
}

/** Gives every bare number of a quantity, or of a list of them, this unit. */
export function withUnit(text: string, { type }: ParameterShape, unit: string | undefined): string {
  const complete = (item: string): string => (unit && isBareNumber(item) ? item + unit : item);
  return type === 'numbers' ? itemsOf(text).map(complete).join(', ') : complete(text.trim());
}

/** The number that a text means, in the parameter's unit. Throws an `InputError`. */
export function numberIn(text: string, shape: ParameterShape): number {
  if (/^[^,]*\d,\d[^,]*$/.test(text)) throw new InputError(text, 'this number has a comma', 'Use a decimal point');
  const value = shape.unit ? parseQuantity(text, shape.unit, text) : Number(text.replace('−', '-') || NaN);
  const range = rangeText(shape);
  if (!Number.isFinite(value)) throw new InputError(text, `"${text}" is not a number`, `Give ${range || 'one'}`);
  if (shape.type === 'integer' && !Number.isInteger(value)) {
    throw new InputError(text, `${text} is not a whole number`, 'Round it');
  }
  if (value < (shape.min ?? -Infinity) || value > (shape.max ?? Infinity)) {
    throw new InputError(text, `${text} is out of range`, `Give ${range}`);
  }
  return value;
}

/** What is wrong with a typed value by itself. The engine also checks it against the rest of the setup. */
export function problemIn(text: string, shape: ParameterShape): string | undefined {
  if (text.trim() === '' || !['number', 'integer', 'numbers'].includes(shape.type)) return undefined;
  try {
    for (const item of shape.type === 'numbers' ? itemsOf(text) : [text.trim()]) numberIn(item, shape);
    return undefined;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return `${error.problem}. ${error.remedy}.`;
  }
}
