import { formatFixed, formatNumber } from './format.js';

/** Below this, decimals are too many to count. */
const SMALL = 1e-3;

const isSmall = (value: number): boolean => value !== 0 && Math.abs(value) < SMALL;

/** Like `formatNumber`, but `1.2e-7` for a small number. */
export function formatScientific(value: number, digits = 3): string {
  return isSmall(value) ? value.toExponential(digits - 1).replace(/^-/, '−') : formatNumber(value, digits);
}

/** `12.34 ± 0.56`: the error has two digits, and the value as many decimals. */
export function formatMeasured(value: number, error: number): string {
  return formatWithInterval(value, [value - error, value + error]);
}

/** The same from the ends of an interval, and `99.90 +0.05 −0.12` where its two sides differ. */
export function formatWithInterval(value: number, [low, high]: readonly [number, number]): string {
  const errors = [high - value, value - low].map(Math.abs);
  const larger = Math.max(...errors);
  if (!(larger > 0 && larger < Infinity)) return formatScientific(value, 4);
  const size = Math.max(Math.abs(value), larger);
  const exponent = isSmall(size) ? Math.floor(Math.log10(size)) : 0;
  const decimals = formatNumber(larger / 10 ** exponent, 2).split('.')[1]?.length ?? 0;
  // After a bracket, the power of ten would be overlooked.
  const power = exponent === 0 ? '' : `e${exponent}`;
  const [middle, up, down] = [value, ...errors].map((number) => formatFixed(number / 10 ** exponent, decimals) + power);
  return Math.abs(errors[0] - errors[1]) < 0.1 * larger ? `${middle} ± ${up}` : `${middle} +${up} −${down}`;
}
