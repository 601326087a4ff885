import { InputError } from './errors.js';
import { closestWord } from './suggest.js';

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
]);

const QUANTITY = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+))(?:[eE]([+-]?\d{1,4}))?\s*([^\d\s.,+-].*)?$/;

/** The spelling of the table above. A momentum is written like an energy, as beam lines do. */
function canonical(symbol: string): string {
  return symbol
    .replace(/^[µμ]/, 'u')
    .replace(/^°/, 'deg')
    .replace(/eV\s*\/\s*c$/, 'eV');
}

function knownUnit(symbol: string): Unit {
  const unit = UNITS.get(canonical(symbol));
  if (!unit) throw new Error(`"${symbol}" is not in the table of units`);
  return unit;
}

/** The value in `unit` of text such as "4 GeV/c" or "250um". A bare number needs `bareUnit`. */
export function parseQuantity(text: string, unit: string, place: string, options: { bareUnit?: string } = {}): number {
  const wanted = knownUnit(unit);
  const match = QUANTITY.exec(text.trim().replace('−', '-'));
  if (!match) {
    throw new InputError(
      place,
      `"${text}" is not a number with a unit`,
      `Write it like 2.5${unit}, with a decimal point`,
    );
  }
  const [, digits, exponent = '0', symbol = options.bareUnit] = match as (string | undefined)[];
  if (symbol === undefined) {
    throw new InputError(place, `"${text}" has no unit`, `Add one, for example ${text.trim()}${unit}`);
  }
  const given = UNITS.get(canonical(symbol));
  if (given?.dimension !== wanted.dimension) {
    const symbols = [...UNITS].filter(([, { dimension }]) => dimension === wanted.dimension).map(([name]) => name);
    const choices = `Use one of ${symbols.join(', ')}`;
    if (given) throw new InputError(place, `"${text}" measures ${given.dimension}, not ${wanted.dimension}`, choices);
    const guess = closestWord(symbol, symbols);
    throw new InputError(place, `unknown unit "${symbol}"`, guess ? `Did you mean ${guess}? ${choices}` : choices);
  }
  // Moving the decimal point in the text rounds once; multiplying by a power of ten would round twice.
  const shifted = Number(`${digits}e${Number(exponent) + given.exponent - wanted.exponent}`);
  const value = given.factor === wanted.factor ? shifted : (shifted * given.factor) / wanted.factor;
  if (!Number.isFinite(value)) throw new InputError(place, `"${text}" is too large`, 'Check its exponent');
  return value;
}

/** Text from which `parseQuantity` gives back exactly `value`. */
export function formatQuantity(value: number, unit: string): string {
  return `${value}${unit}`;
}
