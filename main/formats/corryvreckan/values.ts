import { InputError } from '../../../common/text/errors.js';
import type { Pair } from '../../../common/geometry/geometry.js';
import { choicesFor } from '../../../common/text/suggest.js';
import { parseQuantity } from '../../../common/parameters/units.js';
import { quoted } from '../input-file.js';
import type { Entry } from './sections.js';

export function textOf({ value }: Entry): string {
  return value.replace(/^(["'])(.*)\1$/, '$2');
}

/** The parts of a value, between commas or blanks. Quotes and brackets carry no meaning in numbers and keywords. */
export function partsOf(entry: Entry, count?: number): Entry[] {
  const parts = entry.value
    .replace(/["'[\]]/g, '')
    // A blank before a unit separates nothing.
    .replace(/(?<=[\d.])\s+(?=[a-zµμ°])/gi, '')
    .split(/[\s,]+/)
    .filter((part) => part !== '');
  if (count !== undefined && parts.length !== count) {
    const problem = `${quoted(entry.value)} has ${parts.length} ${parts.length === 1 ? 'value' : 'values'}, not ${count}`;
    throw new InputError(entry.place, problem, 'Separate values by commas, and write decimals with a point');
  }
  return parts.map((value) => ({ value, place: entry.place }));
}

export function keywordOf<Word extends string>(entry: Entry, words: readonly Word[]): Word {
  const written = textOf(entry).trim();
  const word = words.find((known) => known === written.toLowerCase());
  if (word) return word;
  throw new InputError(entry.place, `unknown value ${quoted(written)}`, choicesFor(written, words));
}

export function numbersOf(entry: Entry, count?: number): number[] {
  return partsOf(entry, count).map(({ value, place }) => {
    if (Number.isFinite(Number(value))) return Number(value);
    throw new InputError(place, `${quoted(value)} is not a plain number`, 'Write it without a unit, like 12 or 0.001');
  });
}

/** Corryvreckan takes a bare number as mm, ns or radians, and ignores the case of units. */
export function quantitiesOf(entry: Entry, count: number, unit: 'mm' | 'ns' | 'rad'): number[] {
  return partsOf(entry, count).map(({ value, place }) =>
    // It does not mind the dimension of a unit either, which is harmless only for zero.
    /^[+-]?0+(\.0*)?[a-z]+$/i.test(value) ? 0 : parseQuantity(value.toLowerCase(), unit, place, { bareUnit: unit }),
  );
}

export function polygonOf(entry: Entry): Pair[] {
  const corners = [...entry.value.matchAll(/\[[^[\]]*\]/g)].map(
    ([value]) => numbersOf({ value, place: entry.place }, 2) as Pair,
  );
  if (corners.length > 0 && partsOf(entry).length === 2 * corners.length) return corners;
  const remedy = 'Give three or more corners as [column, row], [column, row], ...';
  throw new InputError(entry.place, `${quoted(entry.value)} is not a polygon`, remedy);
}
