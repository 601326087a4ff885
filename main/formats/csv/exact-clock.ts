import { BadCell } from '../tables/bad-cell.js';
import { checkedClock, LARGEST_WITHOUT_ORIGIN } from '../tables/table-rows.js';
import { LOW_DIGITS, LOW_RANGE } from './plain-number.js';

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
  /** A tick is `factor` × 10^`exponent` ns. The power of ten moves the decimal point, and so rounds nothing. */
  readonly exponent: number;
  readonly factor: number;
  /** In billions of `factor` ns. The first value settles it. */
  originBillions: number | undefined;

  constructor(tickNs: number) {
    const [digits, exponent] = tickNs.toExponential().split('e').map(Number);
    [this.exponent, this.factor] = digits === 1 || tickNs >= 1e3 ? [exponent, digits] : [0, tickNs];
  }

  get origin(): bigint {
    return BigInt(this.originBillions ?? 0) * BigInt(LOW_RANGE);
  }

  /** Whether a value need not be split, but only multiplied by `factor`. */
  get isDirect(): boolean {
    return this.originBillions === 0 && this.exponent === 0;
  }

  /** In ns, less the origin. */
  read(plain: string): number {
    if (this.isDirect) return checkedClock(Number(plain) * this.factor);
    const [billions, rest] = split(plain, this.exponent);
    if (!Number.isSafeInteger(billions)) throw new BadCell('is too large', 'Correct or remove the line');
    const isLarge = Math.abs(billions) * LOW_RANGE * Math.max(1, this.factor) >= LARGEST_WITHOUT_ORIGIN;
    this.originBillions ??= isLarge ? billions : 0;
    return checkedClock(((billions - this.originBillions) * LOW_RANGE + rest) * this.factor);
  }
}
