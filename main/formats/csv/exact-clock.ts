import { BadCell } from './csv-numbers.js';

/** Up to here a float64 resolves 2 ps; a clock that starts later gets an origin. */
const LARGEST_WITHOUT_ORIGIN = 1e13;
const LOW_DIGITS = 9;
const LOW_RANGE = 10 ** LOW_DIGITS;

/** A plain number times 10^`exponent`, as billions and the rest. Neither part loses a digit. */
function split(plain: string, exponent: number): [number, number] {
  const [, sign, whole, fraction = '', written = '0'] = /^([+-]?)(\d*)(?:\.(\d*))?(?:e(.*))?$/i.exec(plain) ?? [];
  const cut = whole.length + Number(written) + exponent - LOW_DIGITS;
  const digits = ('0'.repeat(Math.max(0, -cut)) + whole + fraction).padEnd(Math.max(0, cut) + LOW_DIGITS, '0');
  const [high, low] = [digits.slice(0, Math.max(0, cut)), digits.slice(Math.max(0, cut))];
  return [Number(`${sign}0${high}`), Number(`${sign}${low.slice(0, LOW_DIGITS)}.${low.slice(LOW_DIGITS)}`)];
}

/** Turns times or event numbers of up to 24 digits into float64 without loss, by counting from near the first. */
export class ExactClock {
  private originBillions?: number;

  get origin(): bigint {
    return BigInt(this.originBillions ?? 0) * BigInt(LOW_RANGE);
  }

  /** Whether a value that is exact as a float64 may skip `read`. */
  get countsFromZero(): boolean {
    return this.originBillions === 0;
  }

  /** `plain` times 10^`exponent`, less the origin. */
  read(plain: string, exponent: number): number {
    let value: number;
    if (this.countsFromZero && exponent === 0) {
      value = Number(plain);
    } else {
      const [billions, rest] = split(plain, exponent);
      if (!Number.isSafeInteger(billions)) throw new BadCell('is too large', 'Correct or remove the line');
      this.originBillions ??= Math.abs(billions) * LOW_RANGE < LARGEST_WITHOUT_ORIGIN ? 0 : billions;
      value = (billions - this.originBillions) * LOW_RANGE + rest;
    }
    // Half the exact range, so that the distance between any two values is exact too.
    if (Math.abs(value) < 2 ** 52) return value;
    throw new BadCell('is more than 2^52 away from the first value', 'Check that all rows use the same clock');
  }
}
