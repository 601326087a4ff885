import { hitTag } from '../hit-packet.js';
import type { Records } from '../sources/record-store.js';
import { LOW_RANGE, PlainNumber } from './plain-number.js';
import {
  CHARGE,
  CLOCK,
  type ClockPlan,
  COLUMN,
  HIT_TIME,
  labelTrie,
  PLANE,
  ROW,
  type RowPlan,
  UNUSED,
} from './row-plan.js';

const TAB = 0x09;
export const LINE_FEED = 0x0a;
const RETURN = 0x0d;
const SPACE = 0x20;
const QUOTE = 0x22;
const HASH = 0x23;
const SLASH = 0x2f;
const ZERO = 0x30;
/** A longer line is not plain. */
export const MAX_LINE_BYTES = 32 * 1024;
/** So many digits fit a small integer. */
const SHORT_DIGITS = 9;

const isDirect = ({ exponent, factor, originBillions }: ClockPlan): boolean =>
  exponent === 0 && originBillions === 0 && factor < 1e6;

/** The length of a "NaN" at this place, in any case; otherwise 0. */
const notANumberAt = (bytes: Uint8Array, at: number): number =>
  (bytes[at] | 0x20) === 0x6e && (bytes[at + 1] | 0x20) === 0x61 && (bytes[at + 2] | 0x20) === 0x6e ? 3 : 0;

/** Where a stretch of plain rows ends, and how many lines it has. */
export interface Stretch {
  end: number;
  lines: number;
}

/**
 * Reads rows straight from bytes, and gives the hits that `CsvHitReader` would. It stops at the first line about which
 * that reader might have anything to say or to learn, so it has no notes and no errors of its own.
 */
export class PlainRows {
  private readonly cells: Uint8Array;
  private readonly trie: Uint16Array;
  private readonly matrices: Int32Array;
  private readonly number = new PlainNumber();
  /** Of the cell that `readNumber` has read. A field of an object would be boxed. */
  private readonly value = new Float64Array(1);

  constructor(readonly plan: RowPlan) {
    this.cells = Uint8Array.from(plan.cells);
    this.trie = labelTrie(plan.labels);
    this.matrices = Int32Array.from(plan.matrices);
  }

  /** Fills `records` and `timesNs` from the lines that begin from `start` up to `limit`. A line feed must follow each. */
  read(bytes: Uint8Array, start: number, limit: number, records: Records, timesNs: Float64Array): Stretch {
    const { cells, trie, matrices, value } = this;
    const { delimiter, mark, filePlane, firstColumn, firstRow } = this.plan;
    const { factor } = this.plan.clock;
    const isClockDirect = isDirect(this.plan.clock);
    const { doubles, words, capacity } = records;
    const lastCell = cells.length - 1;
    const padding = delimiter === SPACE ? TAB : SPACE;
    let [end, lines, count] = [start, 0, 0];

    rows: while (end < limit && count < capacity) {
      let at = end;
      let byte = bytes[at];
      let plane = filePlane;
      let column = 0;
      let row = 0;
      let charge = 1;
      let clock = 0;
      const isEmpty = byte === LINE_FEED || byte === RETURN;
      for (let cell = 0; !isEmpty; cell++) {
        let isQuoted = false;
        if (byte <= QUOTE) {
          while (byte === SPACE || byte === padding) byte = bytes[++at];
          isQuoted = byte === QUOTE;
          if (isQuoted) byte = bytes[++at];
        }
        const first = at;
        const role = cells[cell];
        if (role === PLANE) {
          let state = 0;
          for (let next; byte > SPACE - 1 && (next = trie[(state << 8) | byte]) !== 0; byte = bytes[++at]) state = next;
          plane = trie[state << 8] - 1;
          if (plane < 0) break rows;
        } else if (role === UNUSED) {
          if (byte === HASH || byte === SLASH) break rows;
          while (byte >= SPACE && byte !== QUOTE && (byte !== delimiter || isQuoted)) byte = bytes[++at];
          if (at === first && delimiter === SPACE) break rows;
        } else if (role === HIT_TIME) {
          at = this.readHitTime(bytes, first);
          if (at < 0 || (at === first && delimiter === SPACE)) break rows;
          byte = bytes[at];
          timesNs[count] = value[0];
        } else {
          let digits = 0;
          for (; (byte - ZERO) >>> 0 < 10; byte = bytes[++at]) digits = (10 * digits + byte - ZERO) | 0;
          const isShort = at > first && at - first <= SHORT_DIGITS && byte !== mark && (byte | 0x20) !== 0x65;
          if (isShort && (role !== CLOCK || isClockDirect)) {
            if (role === COLUMN) column = digits;
            else if (role === ROW) row = digits;
            else if (role === CHARGE) charge = digits;
            else clock = digits * factor;
          } else {
            at = this.readNumber(bytes, first, role);
            if (at < 0) break rows;
            byte = bytes[at];
            if (role === COLUMN) column = value[0] | 0;
            else if (role === ROW) row = value[0] | 0;
            else if (role === CHARGE) charge = value[0];
            else clock = value[0];
          }
        }
        if (isQuoted) {
          if (byte !== QUOTE) break rows;
          byte = bytes[++at];
        }
        if (byte === delimiter && cell < lastCell) {
          byte = bytes[++at];
          continue;
        }
        const cellEnd = at;
        while (byte === SPACE || byte === padding) byte = bytes[++at];
        if (byte === delimiter) byte = bytes[++at];
        else if (cell < lastCell && (delimiter !== SPACE || at === cellEnd)) break rows;
        if (cell === lastCell) break;
      }
      if (byte === RETURN) byte = bytes[++at];
      if (byte !== LINE_FEED || at - end >= MAX_LINE_BYTES) break;
      if (!isEmpty) {
        column -= firstColumn;
        row -= firstRow;
        if (column < 0 || column >= matrices[2 * plane] || row < 0 || row >= matrices[2 * plane + 1]) break;
        doubles[2 * count] = clock;
        words[4 * count + 2] = (column << 16) | row;
        words[4 * count + 3] = hitTag(plane, charge);
        count++;
      }
      end = at + 1;
      lines++;
    }
    records.count = count;
    return { end, lines };
  }

  /** For any number but a short whole one. Returns where it ends, or -1. */
  private readNumber(bytes: Uint8Array, start: number, role: number): number {
    const { number, value, plan } = this;
    const end = number.read(bytes, start, plan.mark, role === CLOCK ? plan.clock.exponent : 0);
    if (end < 0) return -1;
    if (role === CLOCK) value[0] = this.clockValue(plan.clock);
    else if (number.isNegative || number.billions > 0) return -1;
    else if (role === CHARGE) value[0] = number.asFloat32();
    else value[0] = number.isWhole ? number.units : NaN;
    return Math.abs(value[0]) < 2 ** 52 ? end : -1;
  }

  /** An empty cell gives NaN. Returns where the value ends, or -1. */
  private readHitTime(bytes: Uint8Array, start: number): number {
    const { number, value } = this;
    const { hitTime } = this.plan;
    const end = number.read(bytes, start, hitTime.mark, hitTime.exponent);
    value[0] = end < 0 ? NaN : this.clockValue(hitTime);
    // Whatever else stands there is no delimiter, and so ends the plain rows.
    if (end < 0) return start + notANumberAt(bytes, start);
    return Math.abs(value[0]) < 2 ** 52 ? end : -1;
  }

  /** With the arithmetic of `ExactClock`, to the last bit. */
  private clockValue({ isEvent, exponent, factor, originBillions }: ClockPlan): number {
    const { number } = this;
    const mayBeRounded = number.exponent + Math.max(0, exponent) > number.decimals;
    if (mayBeRounded || (isEvent && (number.isNegative || !number.isWhole))) return NaN;
    const sign = number.isNegative ? -1 : 1;
    if (exponent === 0 && originBillions === 0) {
      const whole = number.billions * LOW_RANGE + number.units;
      return whole < 2 ** 52 ? sign * number.plusFraction(whole) * factor : NaN;
    }
    return ((sign * number.billions - originBillions) * LOW_RANGE + sign * number.plusFraction(number.units)) * factor;
  }
}
