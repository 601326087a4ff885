import { InputError } from '../text/errors.js';
import { closestWord } from '../text/suggest.js';

/** One of this unit is `factor` * 10^`exponent` base units. Powers of ten stay apart so that they can be exact. */
interface Unit {
  dimension: string;
  exponent: number;
  factor: number;
}

const PREFIX_EXPONENTS = { f: -15, p: -12, n: -9, u: -6, m: -3, '': 0, k: 3, M: 6, G: 9, T: 12 };
type Prefix = keyof typeof PREFIX_EXPONENTS;

function prefixed(symbol: string, dimension: string, prefixes: Prefix[]): [string, Unit][] {
  return prefixes.map((prefix) => [prefix + symbol, { dimension, exponent: PREFIX_EXPONENTS[prefix], factor: 1 }]);
}

const UNITS = new Map<string, Unit>([
  ...prefixed('m', 'length', ['n', 'u', 'm', '', 'k']),
  ['cm', { dimension: 'length', exponent: -2, factor: 1 }],
  ['dm', { dimension: 'length', exponent: -1, factor: 1 }],
  ...prefixed('s', 'time', ['f', 'p', 'n', 'u', 'm', '']),
  ['min', { dimension: 'time', exponent: 0, factor: 60 }],
  ['h', { dimension: 'time', exponent: 0, factor: 3600 }],
  ...prefixed('rad', 'angle', ['u', 'm', '']),
  ['deg', { dimension: 'angle', exponent: 0, factor: Math.PI / 180 }],
  ...prefixed('eV', 'energy', ['', 'k', 'M', 'G', 'T']),
  ...prefixed('V', 'voltage', ['n', 'u', 'm', '', 'k']),
  ...prefixed('V/s', 'ramp rate', ['m', '', 'k']),
  ...prefixed('A', 'current', ['f', 'p', 'n', 'u', 'm', '', 'k']),
  ...prefixed('Hz', 'frequency', ['m', '', 'k', 'M', 'G']),
  ...prefixed('B', 'data size', ['', 'k', 'M', 'G', 'T']),
  ...['KiB', 'MiB', 'GiB', 'TiB'].map((symbol, index): [string, Unit] => [
    symbol,
    { dimension: 'data size', exponent: 0, factor: 1024 ** (index + 1) },
  ]),
  ['degC', { dimension: 'temperature', exponent: 0, factor: 1 }],
  ['%', { dimension: 'share', exponent: 0, factor: 1 }],
]);

const QUANTITY = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+))(?:[eE]([+-]?\d{1,4}))?\s*([^\d\s.,+-].*)?$/;

/** The spelling of the table above. A momentum is written like an energy, as beam lines do. */
function canonical(symbol: string): string {
  return symbol
    .replace(/^[µμ]/, 'u')
    .replace(/^°/, 'deg')
    .replace(/(?<=eV)\s*\/\s*c$/i, '');
}

function knownUnit(symbol: string): Unit {
  const unit = UNITS.get(canonical(symbol));
  if (!unit) throw new Error(`"${symbol}" is not in the table of units`);
  return unit;
}

const symbolsOf = (unit: string): string[] =>
  [...UNITS].filter(([, { dimension }]) => dimension === knownUnit(unit).dimension).map(([symbol]) => symbol);

/** The symbols that a miswritten one may stand for. Milli and mega are told apart, unless all is in lower case. */
function inAnyCase(symbol: string, unit: string): string[] {
  const written = canonical(symbol);
  const isCaseMeant = /^m/i.test(written) && written !== written.toLowerCase();
  return symbolsOf(unit).filter(
    (known) => known.toLowerCase() === written.toLowerCase() && (!isCaseMeant || known[0] === written[0]),
  );
}

/** Whether a word is a unit of any dimension, or one of `unit`'s in the wrong case. */
export function isUnit(word: string, unit: string): boolean {
  return UNITS.has(canonical(word)) || (UNITS.has(canonical(unit)) && inAnyCase(word, unit).length > 0);
}

function rightSymbol(symbol: string, unit: string, text: string, place: string): string {
  const [given, wanted] = [UNITS.get(canonical(symbol)), knownUnit(unit)];
  if (given?.dimension === wanted.dimension) return symbol;
  const choices = `Use one of ${symbolsOf(unit).join(', ')}`;
  if (given) throw new InputError(place, `"${text}" measures ${given.dimension}, not ${wanted.dimension}`, choices);
  const meant = inAnyCase(symbol, unit);
  if (meant.length === 1) return meant[0];
  if (meant.length > 1) throw new InputError(place, `"${symbol}" may be ${meant.join(' or ')}`, 'Write one of these');
  const guess = closestWord(symbol, symbolsOf(unit));
  throw new InputError(place, `unknown unit "${symbol}"`, guess ? `Did you mean ${guess}? ${choices}` : choices);
}

/** `1,234` is above a thousand to half of a collaboration, and below two to the other half. */
export const hasDoubtfulComma = (text: string): boolean => /^[+−–‑-]?[1-9]\d{0,2},\d{3}(?![\d.,])/.test(text.trim());

/** The text with a plain minus, a decimal point, and no marks between groups of digits. */
function withPlainDigits(text: string, place: string): string {
  const trimmed = text.trim();
  if (hasDoubtfulComma(trimmed)) {
    const remedy = `Write ${trimmed.replace(',', '')} or ${trimmed.replace(',', '.')}`;
    throw new InputError(place, `the comma in "${trimmed}" may mark thousands or decimals`, remedy);
  }
  return trimmed
    .replace(/^[−–‑]|(?<=\d[eE])−/g, '-')
    .replace(/^[+-]?[1-9]\d{0,2}((\s\d{3})+(?!\d)|(,\d{3})+(?![\d,]))/, (whole) => whole.replace(/[\s,]/g, ''))
    .replace(/^([+-]?\d+),(?=\d)/, '$1.');
}

/** What somebody typed, as it was understood. */
export interface Reading<Value = number> {
  value: Value;
  /** In the usual spelling, with the digits and the unit that were typed: `0.735V` for `0,735 v`. */
  text: string;
}

/** Nobody writes a count with three decimals, so `200.000` is most likely not 200. */
function refuseGroupedCount(text: string, place: string): void {
  const match = /^([+−–‑-]?[1-9]\d{0,2})([.,])(\d{3})$/.exec(text.trim());
  if (!match) return;
  const [written, whole, mark, group] = match;
  const problem = `the ${mark === '.' ? 'point' : 'comma'} in "${written}" may mark thousands or decimals`;
  throw new InputError(place, problem, `Write ${whole}${group}${group === '000' ? ` or ${whole}` : ''}`);
}

/** A number without a unit, such as `1e6`, `0x1f`, `2,5` or `200 000`. `isInteger` says that a whole one is wanted. */
export function readNumber(
  text: string,
  place: string,
  options: { isInteger?: boolean; example?: string } = {},
): Reading {
  if (options.isInteger) refuseGroupedCount(text, place);
  const plain = withPlainDigits(text, place);
  const value = Number(plain || NaN);
  if (Number.isFinite(value)) return { value, text: plain };
  const { example = '12, 2.5 or 1e6' } = options;
  throw new InputError(place, `"${text}" is not a number`, `Write it like ${example}, without a unit`);
}

/** Reads text such as "4 GeV/c" or "250um", with its value in `unit`. A bare number needs `bareUnit`. */
export function readQuantity(
  text: string,
  unit: string,
  place: string,
  options: { bareUnit?: string; example?: string } = {},
): Reading {
  const { example = `2.5${unit}` } = options;
  const wanted = knownUnit(unit);
  const match = QUANTITY.exec(withPlainDigits(text, place));
  if (!match) throw new InputError(place, `"${text}" is not a number with a unit`, `Write it like ${example}`);
  const [, digits, exponent, written = options.bareUnit] = match as (string | undefined)[];
  const number = exponent === undefined ? digits : `${digits}e${exponent}`;
  if (written === undefined)
    throw new InputError(place, `"${text}" has no unit`, `Add one, for example ${number}${unit}`);
  const symbol = rightSymbol(written, unit, text, place);
  const given = knownUnit(symbol);
  // Moving the decimal point in the text rounds once; multiplying by a power of ten would round twice.
  const shifted = Number(`${digits}e${Number(exponent ?? 0) + given.exponent - wanted.exponent}`);
  const value = given.factor === wanted.factor ? shifted : (shifted * given.factor) / wanted.factor;
  if (!Number.isFinite(value)) throw new InputError(place, `"${text}" is too large`, 'Check its exponent');
  return { value, text: `${number}${symbol}` };
}

/** The value alone of `readQuantity`. */
export function parseQuantity(text: string, unit: string, place: string, options: { bareUnit?: string } = {}): number {
  return readQuantity(text, unit, place, options).value;
}

/** Text from which `parseQuantity` gives back exactly `value`. */
export function formatQuantity(value: number, unit: string): string {
  return `${value}${unit}`;
}
