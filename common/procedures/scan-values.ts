import { Decimal } from 'decimal.js';
import { InputError } from '../text/errors.js';
import { attempt, readList } from '../parameters/number-list.js';
import {
  bareUnitOver,
  type ParameterShape,
  parameterText,
  problemIn,
  readOne,
  understoodText,
  withoutLimits,
} from '../parameters/parameter-text.js';
import { MAX_SCAN_POINTS, type ScanAxis } from './scans.js';
import type { ParameterInfo } from '../parameters/parameters.js';
import type { Reading } from '../parameters/units.js';

const EXAMPLE = 'Write FROM:TO:STEP, such as 0.70V:0.75V:5mV, or a list such as 10,20,40';

function rangeIn(text: string, shape: ParameterShape, bareUnit: string | undefined): Reading<number[]> {
  const parts = text.split(':');
  if (parts.length !== 3) throw new InputError(text, `"${text}" is not a range`, EXAMPLE);
  const readings = parts.map((part, at) => readOne(part, at < 2 ? shape : withoutLimits(shape), bareUnit));
  const [from, to, distance] = readings.map(({ value }) => new Decimal(value));
  // The ends give the direction, so a step towards negative voltages needs no sign.
  const step = distance.abs();
  if (step.isZero()) throw new InputError(text, 'the step is zero', 'Give the distance between two points');
  const steps = to.minus(from).abs().dividedToIntegerBy(step).toNumber();
  // In `0.70:0.75:5` the step is meant in another unit than the ends.
  if (steps === 0 && !from.equals(to) && problemIn(parts[2], withoutLimits(shape))) {
    const problem = `a step of ${readings[2].text} is larger than the whole range`;
    throw new InputError(text, problem, 'Give the step with its unit');
  }
  if (steps >= MAX_SCAN_POINTS) {
    throw new InputError(text, `this range has more than ${MAX_SCAN_POINTS} points`, 'Take larger steps');
  }
  const signed = to.lessThan(from) ? step.negated() : step;
  return {
    value: Array.from({ length: steps + 1 }, (_, index) => from.plus(signed.times(index)).toNumber()),
    text: readings.map((reading) => reading.text).join(':'),
  };
}

type Varied = ParameterShape & Partial<Pick<ParameterInfo, 'value'>>;

/** The unit in which the console shows a parameter's value. */
export const shownUnitOf = (parameter: Varied): string | undefined =>
  bareUnitOver(parameter, parameterText(parameter.value, parameter.unit));

/**
 * The values that a text lists, with bare numbers in the one of `bareUnits` that fits. Ranges are stepped in decimal,
 * and include their end if a step falls on it. Throws an `InputError`.
 */
export function readScanValues(text: string, shape: ParameterShape, bareUnits: string[]): Reading<(number | string)[]> {
  if (!/[^,;\s]/.test(text)) throw new InputError(text, 'no values are given', EXAMPLE);
  if (shape.type !== 'number' && shape.type !== 'integer') {
    // A value that is a list itself stands in brackets.
    const typed = text.match(/\[[^\]]*\]|[^,\s][^,]*/g)!.map((item) => item.trim());
    const items = typed.map((item) => (shape.type === 'numbers' ? withUnits(item, shape, bareUnits) : item));
    return { value: items, text: items.join(', ') };
  }
  const readings = readList<number | number[]>(text, {
    hasUnit: Boolean(shape.unit),
    bareUnits,
    skipsEmpty: true,
    read: (item, unit) => (item.includes(':') ? rangeIn(item, shape, unit) : readOne(item, shape, unit)),
  });
  return { value: readings.flatMap(({ value }) => value), text: readings.map((reading) => reading.text).join(', ') };
}

/** A list that is one value of a scan. It stays as it was typed unless it lacks units that are beyond doubt. */
function withUnits(item: string, shape: ParameterShape, bareUnits: string[]): string {
  const understood = understoodText(item, shape, bareUnits.length === 1 ? bareUnits[0] : undefined);
  return problemIn(item, shape) && !problemIn(understood, shape) ? `[${understood}]` : item;
}

/** For a request, whose author may think in the parameter's own unit or in the one that the console shows. */
export function scanValues(text: string, parameter: Varied, place: string): (number | string)[] {
  const bareUnits = parameter.unit ? [...new Set([parameter.unit, shownUnitOf(parameter)!])] : [];
  const values = attempt(() => readScanValues(text, parameter, bareUnits).value);
  if (values instanceof InputError) throw new InputError(place, values.problem, values.remedy);
  return values;
}

/** Every combination, the last axis changing fastest. */
export function combinations(axes: readonly ScanAxis[]): (number | string)[][] {
  const size = axes.reduce((product, { values }) => product * values.length, 1);
  if (size > MAX_SCAN_POINTS) {
    const place = axes.map(({ path }) => path).join(', ');
    throw new InputError(
      place,
      `${size} points are more than ${MAX_SCAN_POINTS}`,
      'Split the scan, and queue the parts',
    );
  }
  return axes.reduce<(number | string)[][]>(
    (outer, { values }) => outer.flatMap((start) => values.map((value) => [...start, value])),
    [[]],
  );
}

/** The parameter changes that make a point. */
export function changesAt(
  axes: readonly ScanAxis[],
  values: readonly (number | string)[],
): { path: string; value: string }[] {
  return axes.map(({ path, unit }, axis) => ({
    path,
    value: typeof values[axis] === 'number' ? `${values[axis]}${unit}` : values[axis],
  }));
}

/** `hv.voltage = -60V, dut.threshold = 0.72V`. */
export function pointText(axes: readonly ScanAxis[], values: readonly (number | string)[]): string {
  return changesAt(axes, values)
    .map(({ path, value }) => `${path} = ${value}`)
    .join(', ');
}
