const [ZERO, PLUS, MINUS, LETTER_E] = [0x30, 0x2b, 0x2d, 0x65];
/** So many digits are exact in a float64. */
const EXACT_DIGITS = 15;
const MAX_DIGITS = 40;
export const LOW_DIGITS = 9;
export const LOW_RANGE = 10 ** LOW_DIGITS;
const POWERS_OF_TEN = Float64Array.from({ length: 2 * MAX_DIGITS }, (_, power) => Number(`1e${power}`));
/** More than the digits that are cut off a fraction, and its rounding, can amount to. */
const FRACTION_ERROR = 1.3e-15;

/** A decimal number, read from bytes without making a string. Its values are those that `Number` would give, or NaN. */
export class PlainNumber {
  isNegative = false;
  /** As written behind an "e"; NaN if there is none. */
  exponent = NaN;
  decimals = 0;
  /** The number's size is `billions` × 10⁹ + `units` + `fraction` / 10^`fractionDigits`, and a little more if `isCut`. */
  billions = 0;
  units = 0;
  fraction = 0;
  private fractionDigits = 0;
  private isCut = false;

  /** Reads the number at `start`, times 10^`shift`. Returns where it ends, or -1. `mark` is the decimal mark's byte. */
  read(bytes: Uint8Array, start: number, mark: number, shift: number): number {
    this.isNegative = bytes[start] === MINUS;
    const first = this.isNegative ? start + 1 : start;
    const point = endOfDigits(bytes, first);
    const last = bytes[point] === mark ? endOfDigits(bytes, point + 1) : point;
    if (point === first || last - first > MAX_DIGITS) return -1;
    this.decimals = Math.max(0, last - point - 1);
    const end = this.readExponent(bytes, last);
    const wholeDigits = point - first + shift + (end > last ? this.exponent : 0);
    if (end < 0 || wholeDigits > LOW_DIGITS + EXACT_DIGITS || wholeDigits < -EXACT_DIGITS) return -1;

    // From here on a digit is known by its rank among the digits, as if there were no decimal mark.
    const count = last - first - (last > point ? 1 : 0);
    const unitsFrom = Math.max(0, Math.min(count, wholeDigits - LOW_DIGITS));
    const fractionFrom = Math.max(0, Math.min(count, wholeDigits));
    const cutFrom = Math.max(0, Math.min(count, wholeDigits + EXACT_DIGITS));
    const zeros = Math.max(0, wholeDigits - count);
    const billions = valueOf(bytes, first, first + unitsFrom, point);
    this.billions = zeros > LOW_DIGITS ? billions * POWERS_OF_TEN[zeros - LOW_DIGITS] : billions;
    this.units = valueOf(bytes, first + unitsFrom, first + fractionFrom, point) * POWERS_OF_TEN[zeros];
    this.fraction = valueOf(bytes, first + fractionFrom, first + cutFrom, point);
    this.fractionDigits = Math.max(0, cutFrom - wholeDigits);
    this.isCut = cutFrom < count && valueOf(bytes, first + cutFrom, first + count, point) > 0;
    return end;
  }

  get isWhole(): boolean {
    return this.fraction === 0 && !this.isCut;
  }

  /** `whole` plus the fraction, rounded once; NaN if the digits at hand do not settle the last bit. */
  plusFraction(whole: number): number {
    if (this.isWhole) return whole;
    const scale = POWERS_OF_TEN[this.fractionDigits];
    const scaled = whole * scale + this.fraction;
    if (scaled <= Number.MAX_SAFE_INTEGER && !this.isCut) return scaled / scale;
    const fraction = this.fraction / scale;
    const least = whole + (fraction - FRACTION_ERROR);
    return least === whole + (fraction + FRACTION_ERROR) ? least : NaN;
  }

  /** The size as a float32, which needs fewer digits; NaN if they do not settle it. */
  asFloat32(): number {
    const size = this.billions * LOW_RANGE + this.units + this.fraction / POWERS_OF_TEN[this.fractionDigits];
    const error = (size + Number(this.isCut)) * FRACTION_ERROR;
    const least = Math.fround(size - error);
    return least === Math.fround(size + error) ? least : NaN;
  }

  private readExponent(bytes: Uint8Array, start: number): number {
    this.exponent = NaN;
    if ((bytes[start] | 0x20) !== LETTER_E) return start;
    const sign = bytes[start + 1];
    const first = sign === PLUS || sign === MINUS ? start + 2 : start + 1;
    const end = endOfDigits(bytes, first);
    if (end === first || end > first + 3) return -1;
    let size = 0;
    for (let at = first; at < end; at++) size = 10 * size + bytes[at] - ZERO;
    this.exponent = sign === MINUS ? -size : size;
    return end;
  }
}

/** The digits from `from` up to `to`, where those from `point` on lie one byte further. */
function valueOf(bytes: Uint8Array, from: number, to: number, point: number): number {
  let value = 0;
  let at = from;
  for (; at < to && at < point; at++) value = 10 * value + (bytes[at] - ZERO);
  for (; at < to; at++) value = 10 * value + (bytes[at + 1] - ZERO);
  return value;
}

function endOfDigits(bytes: Uint8Array, start: number): number {
  let end = start;
  while ((bytes[end] - ZERO) >>> 0 < 10) end++;
  return end;
}
