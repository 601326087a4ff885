import { attempt } from '../parameters/number-list.js';
import { readNumbers } from '../parameters/parameter-text.js';
import type { XyAxis, XySeries } from '../plots/xy-figure.js';
import { type Quantity, titled } from './scan-quantities.js';
import { pointText } from './scan-values.js';
import { conditionsOf, firstConditionsOf, markedRun, type Scan, type ScanAxis } from './scans.js';

/** Values that span more than this read better on a logarithmic axis. */
const LOG_RATIO = 50;
const COMPONENTS = ['x', 'y', 'z'];

/** Lists that differ in one number, such as the orientations of an angle scan, are drawn against that number. */
function numbersOf({ path, unit, values }: ScanAxis): { path: string; places: number[] } | undefined {
  if (values.every((value) => typeof value === 'number')) return { path, places: values };
  const lists = attempt(() => values.map((value) => readNumbers(String(value), { type: 'numbers', unit })));
  if (!Array.isArray(lists) || lists.some(({ length }) => length !== lists[0].length || length > COMPONENTS.length))
    return undefined;
  const varied = lists[0]
    .map((_, at) => ({ path: `${path}.${COMPONENTS[at]}`, places: lists.map((list) => list[at].value) }))
    .filter(({ places }) => new Set(places).size > 1);
  return varied.length === 1 ? varied[0] : undefined;
}

/** Values that are no numbers stand at 1, 2, 3. */
const placesOf = (axis: ScanAxis): number[] => numbersOf(axis)?.places ?? axis.values.map((_, index) => index + 1);

/** Of the whole scan from the start, so that the curves grow into it. */
export function xAxisOf({ axes }: Scan): XyAxis {
  const axis = axes.at(-1)!;
  const { path, unit, values, baselineV } = axis;
  const direction = baselineV === undefined ? '' : `, more sensitive towards ${baselineV} V`;
  const [numbers, places] = [numbersOf(axis), placesOf(axis)];
  const [least, most] = [Math.min(...places), Math.max(...places)];
  const title = numbers
    ? titled(numbers.path, unit) + direction
    : `${path}: ${values.map((value, index) => `${index + 1} ${value}`).join(', ')}`;
  if (least > 0 && most / least > LOG_RATIO && numbers) return { title, log: true, range: [least / 1.5, most * 1.5] };
  const margin = 0.05 * (most - least || Math.abs(most) || 1);
  return { title, kind: numbers ? undefined : 'whole', range: [least - margin, most + margin] };
}

/**
 * One curve for each combination of the outer values, and for each set of conditions within it. Doubtful points stand
 * apart from their curve. They come last, so that the curves keep their colours.
 */
export function curvesOf(scan: Scan, quantity: Quantity): XySeries[] {
  const places = placesOf(scan.axes.at(-1)!);
  const isMixed = scan.points.some(({ result }) => result?.changed?.length);
  const curves = Array.from({ length: scan.points.length / places.length }, (_, curve) => {
    const points = scan.points.slice(curve * places.length, (curve + 1) * places.length);
    const taken = points.flatMap(({ result, status }, index) =>
      result && status !== 'skipped' ? { result, x: places[index] } : [],
    );
    const conditions = taken.length === 0 ? [''] : [...new Set(taken.map(({ result }) => conditionsOf(result)))];
    return conditions.map((text) => ({
      names: [pointText(scan.axes.slice(0, -1), points[0].values), text || (isMixed ? firstConditionsOf(scan) : '')],
      taken: taken.filter(({ result }) => conditionsOf(result) === text),
    }));
  }).flat();
  const seriesOf = (isDoubtful: boolean): XySeries[] =>
    curves.map(({ names, taken }) => ({
      label: [...names, isDoubtful && 'doubtful'].filter(Boolean).join(', '),
      shape: isDoubtful ? 'points' : 'joined-points',
      points: taken
        .filter(({ result }) => Boolean(result.doubt) === isDoubtful)
        .map(({ result, x }) => ({ x, y: null, ...quantity.of(result), note: `run ${markedRun(result)}` })),
    }));
  return [...seriesOf(false), ...seriesOf(true).filter(({ points }) => points.length > 0)];
}
