import { median } from '../measure.js';

/** Of values with one shape, the median of each number. What a value lacks counts as 0, and differing texts are listed. */
export function mediansOf(values: readonly unknown[]): unknown {
  const given = values.filter((value) => value !== undefined && value !== null);
  if (given.length === 0) return values[0];
  if (given.every((value) => typeof value === 'number')) {
    return median(values.flatMap((value) => (value === null ? [] : [Number(value ?? 0)])));
  }
  if (given.some((value) => typeof value !== 'object')) {
    const distinct = [...new Set(given)];
    return distinct.length === 1 ? distinct[0] : distinct;
  }
  const records = given as Record<string, unknown>[];
  const keys = [...new Set(records.flatMap((record) => Object.keys(record)))];
  const entries = keys.map((key) => [key, mediansOf(records.map((record) => record[key]))] as const);
  return Array.isArray(given[0]) ? entries.map(([, value]) => value) : Object.fromEntries(entries);
}
