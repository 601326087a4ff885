import { Decimal } from 'decimal.js';
import { InputError } from './errors.js';
import { numberIn, type ParameterShape } from './parameter-text.js';
import { MAX_SCAN_POINTS, type ScanAxis } from './scans.js';

const EXAMPLE = 'Write FROM:TO:STEP, such as 0.70V:0.75V:5mV, or a list such as 10,20,40';

function rangeIn(text: string, shape: ParameterShape): number[] {
  const parts = text.split(':').map((part) => part.trim());
  if (parts.length !== 3) throw new InputError(text, `"${text}" is not a range`, EXAMPLE);
  const [from, to] = parts.slice(0, 2).map((part) => new Decimal(numberIn(part, shape)));
  // The ends give the direction, so a step towards negative voltages needs no sign.
  const step = new Decimal(numberIn(parts[2], { ...shape, min: undefined, max: undefined })).abs();
  if (step.isZero()) throw new InputError(text, 'the step is zero', 'Give the distance between two points');
  const steps = to.minus(from).abs().dividedToIntegerBy(step).toNumber();
  if (steps >= MAX_SCAN_POINTS) {
    throw new InputError(text, `this range has more than ${MAX_SCAN_POINTS} points`, 'Take larger steps');
  }
  const signed = to.lessThan(from) ? step.negated() : step;
  return Array.from({ length: steps + 1 }, (_, index) => from.plus(signed.times(index)).toNumber());
}

/** Ranges are stepped in decimal, and include their end if a step falls on it. Throws an `InputError`. */
export function scanValues(text: string, shape: ParameterShape, place: string): (number | string)[] {
  const isNumeric = shape.type === 'number' || shape.type === 'integer';
  // A value that is a list itself stands in brackets.
  const items = (text.match(/\[[^\]]*\]|[^,\s][^,]*/g) ?? []).map((item) => item.trim());
  if (items.length === 0) throw new InputError(place, 'no values are given', EXAMPLE);
  if (!isNumeric) return items;
  try {
    return items.flatMap((item) => (item.includes(':') ? rangeIn(item, shape) : numberIn(item, shape)));
  } catch (error) {
    throw error instanceof InputError ? new InputError(place, error.problem, error.remedy) : error;
  }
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
