import { InputError, sentences } from '../text/errors.js';
import { attempt, readList } from './number-list.js';
import type { ParameterInfo, ParameterValue } from './parameters.js';
import { isUnit, type Reading, readNumber, readQuantity } from './units.js';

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

export const isNumeric = ({ type }: ParameterShape): boolean => ['number', 'integer', 'numbers'].includes(type);

/**
 * The unit of a bare number typed over the first of these texts that has a unit. Over a list in several units it is the
 * parameter's own: each place keeping its unit would turn `0.2, 0, 80` over `200um, 0mm, 80mm` into 0.2 um.
 */
export function bareUnitOver(shape: ParameterShape, ...shown: string[]): string | undefined {
  const { unit } = shape;
  if (!unit) return undefined;
  // A refused `0.2, 0, 8cm` must not lend its cm to the bare numbers.
  for (const text of shown.filter((one) => !problemIn(one, withoutLimits(shape)))) {
    const words = text.split(/[,;]/).map((item) => /^[\d\s.+−-]+(?:e[+-]?\d+)?\s*(.*)$/i.exec(item)?.[1].trim() ?? '');
    const fitting = (word: string): boolean => isUnit(word, unit) && !problemIn(`1${word}`, { type: 'number', unit });
    const units = new Set(words.filter(fitting));
    if (units.size > 0) return units.size === 1 ? [...units][0] : unit;
  }
  return unit;
}

/** A value that the parameter takes. Somebody may copy it, so within tight limits it is the one nearest to zero. */
function exampleOf({ type, unit, min = -Infinity, max = Infinity }: ParameterShape): string {
  const usual = type === 'integer' ? 12 : 2.5;
  return parameterText(usual >= min && usual <= max ? usual : Math.min(Math.max(0, min), max), unit);
}

/** One number in the parameter's unit and within its limits. Throws an `InputError`. */
export function readOne(typed: string, shape: ParameterShape, bareUnit?: string): Reading {
  const isInteger = shape.type === 'integer';
  const example = exampleOf(shape);
  const { value, text } = shape.unit
    ? readQuantity(typed, shape.unit, typed, { bareUnit, example })
    : readNumber(typed, typed, { isInteger, example });
  if (isInteger && !Number.isInteger(value)) {
    throw new InputError(typed, `${text} is not a whole number`, 'Round it');
  }
  if (value < (shape.min ?? -Infinity) || value > (shape.max ?? Infinity)) {
    throw new InputError(typed, `${text} is out of range`, `Give ${rangeText(shape)}`);
  }
  return { value, text: isInteger && text.includes('.') ? parameterText(value, shape.unit) : text };
}

/** The value alone of a text that has its unit. */
export const numberIn = (text: string, shape: ParameterShape): number => readOne(text, shape).value;

/** The numbers of a parameter: one, or those of its list. Throws an `InputError`. */
export function readNumbers(typed: string, shape: ParameterShape, bareUnit?: string): Reading[] {
  if (shape.type !== 'numbers') return [readOne(typed, shape, bareUnit)];
  return readList(typed.replace(/^\s*\[|\]\s*$/g, ''), {
    hasUnit: Boolean(shape.unit),
    bareUnits: bareUnit ? [bareUnit] : [],
    read: (item, unit) => readOne(item, shape, unit),
  });
}

export const withoutLimits = (shape: ParameterShape): ParameterShape => ({ ...shape, min: undefined, max: undefined });

const writtenOut = ({ text }: Reading): string =>
  text.replace(/^[+-]?[\d.]+e(\+?[0-5]|-[1-3])(?!\d)/i, (number) => String(Number(number)));

/** A typed text in the usual spelling, with the units that it lacked. What cannot be read stays as it is. */
export function understoodText(typed: string, shape: ParameterShape, bareUnit: string | undefined): string {
  if (typed.trim() === '' || !isNumeric(shape)) return typed.trim();
  // A number beyond the limits gets its unit too, so that the message can say what is wrong with it.
  for (const wanted of [shape, withoutLimits(shape)]) {
    const readings = attempt(() => readNumbers(typed, wanted, bareUnit));
    if (!(readings instanceof InputError)) return readings.map(writtenOut).join(', ') || '[]';
  }
  return typed.trim();
}

/**
 * What is wrong with a value by itself. The engine also checks it against the rest of the setup. Where bare numbers
 * would have been taken in `bareUnit`, it tells what stood in the way of that, and not that they lack a unit.
 */
export function problemIn(text: string, shape: ParameterShape, bareUnit?: string): string | undefined {
  if (text.trim() === '' || !isNumeric(shape)) return undefined;
  const readings = attempt(() => readNumbers(text, shape));
  if (!(readings instanceof InputError)) return undefined;
  const withUnit = attempt(() => readNumbers(text, shape, bareUnit));
  const { problem, remedy } = withUnit instanceof InputError ? withUnit : readings;
  return sentences(problem, remedy);
}
