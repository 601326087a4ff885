import { InputError } from '../text/errors.js';
import { hasDoubtfulComma, type Reading } from './units.js';

export interface ListOptions<Value> {
  hasUnit: boolean;
  /** What a bare number may be in. With none, it is refused. */
  bareUnits: readonly string[];
  skipsEmpty?: boolean;
  /** Reads one number, or a range such as `1:5:2`. Throws an `InputError`. */
  read: (item: string, bareUnit: string | undefined) => Reading<Value>;
}

/** A comma that cannot be a decimal mark, since it does not stand between two digits. */
const PARTING_COMMA = /(?<!\d),|,(?!\d)/;
/** Narrow spaces are left alone: they group the digits of counts that were copied from the console. */
const PARTING_SPACE = /(?<![:\s])[ \t]+(?=[+−–-]?[\d.])/;
const NUMBER = /^\s*[+−–-]?[\d.]+(,\d+)?(e[+-]?\d+)?\s*(?<unit>\D*)$/i;

const unitOf = (item: string): string | undefined => NUMBER.exec(item)?.groups!.unit.trim() || undefined;
const partsOf = (items: string[]): string[] => items.flatMap((item) => item.split(':'));

/** What `read` gives, or the `InputError` that it throws. */
export function attempt<Result>(read: () => Result): Result | InputError {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

/** The ways in which a text may be cut into items. Between numbers without a unit, a comma always separates. */
function cutsOf(text: string, hasUnit: boolean): string[][] {
  if (text.includes(';')) return [text.split(';')];
  const [atCommas, aroundDecimals] = [text.split(','), text.split(PARTING_COMMA)];
  const atSpaces = aroundDecimals.length === 1 && PARTING_SPACE.test(text) ? [text.split(PARTING_SPACE)] : [];
  if (!hasUnit) return [atCommas, ...atSpaces];
  if (aroundDecimals.length === 1) return [aroundDecimals, atCommas, ...atSpaces];
  return partsOf(aroundDecimals).every(unitOf) ? [aroundDecimals] : [aroundDecimals, atCommas];
}

/** In `700:750:10mV` the unit at the end may be meant for all. */
function unitsFor(items: string[], bareUnits: readonly string[]): (string | undefined)[] {
  if (bareUnits.length === 0) return [undefined];
  const [last, ...others] = partsOf(items).map(unitOf).reverse();
  return last && !others.some(Boolean) ? [...bareUnits, last] : [...bareUnits];
}

function abridged(readings: Reading<unknown>[]): string {
  const texts = readings.map(({ text }) => text);
  return `"${texts.length > 4 ? `${texts.slice(0, 3).join(', ')}, …` : texts.join(', ')}"`;
}

/**
 * Reads numbers that commas, semicolons or spaces separate. A comma may also be a decimal mark, and a bare number may
 * be in several units, so every way is tried: the text is taken if exactly one fits. Throws an `InputError`.
 */
export function readList<Value>(typed: string, options: ListOptions<Value>): Reading<Value>[] {
  const { hasUnit, bareUnits, skipsEmpty, read } = options;
  const text = typed.trim();
  if (text === '') return [];
  const cuts = cutsOf(text, hasUnit).map((cut) => cut.map((item) => item.trim()).filter((item) => item || !skipsEmpty));
  const isWellFormed = (cut: string[]): number => Number(partsOf(cut).every((part) => NUMBER.test(part)));
  const doubtful = partsOf(cuts.filter(isWellFormed).flat()).find(hasDoubtfulComma);
  if (hasUnit && doubtful !== undefined) {
    const problem = `the comma in "${doubtful}" may mark thousands, decimals or the next value`;
    throw new InputError(text, problem, 'Write decimals with a point, and put a space after a comma between values');
  }
  // If none fits, the first one's problem is told.
  const outcomes = cuts
    .sort((a, b) => isWellFormed(b) - isWellFormed(a))
    .flatMap((cut) => unitsFor(cut, bareUnits).map((unit) => attempt(() => cut.map((item) => read(item, unit)))));
  const fitting = outcomes.filter((outcome): outcome is Reading<Value>[] => !(outcome instanceof InputError));
  if (fitting.length === 0) throw outcomes[0] as InputError;
  const valuesOf = (readings: Reading<Value>[]): string => JSON.stringify(readings.map(({ value }) => value));
  const [first] = fitting;
  const other = fitting.find((readings) => valuesOf(readings) !== valuesOf(first));
  if (other) throw new InputError(text, `this may mean ${abridged(first)} or ${abridged(other)}`, 'Write one of these');
  return first;
}
