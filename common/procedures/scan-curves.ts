import { formatUnit } from '../text/format.js';
import { pointText } from './scan-values.js';
import { conditionsOf, firstConditionsOf, markedRun, type PointResult, type Scan } from './scans.js';
import { isAboutSpeed } from './working-point.js';
import type { XyAxis, XyPoint, XySeries } from '../plots/xy-figure.js';

/** Values that span more than this read better on a logarithmic axis. */
const LOG_RATIO = 50;

export interface Quantity {
  id: string;
  title: string;
  y: XyAxis;
  caption?: string;
  of: (result: PointResult) => Omit<XyPoint, 'x'> | null | undefined;
}

const titled = (title: string, unit: string): string => (unit ? `${title} (${formatUnit(unit)})` : title);

function sensorQuantities({ plane, points }: Scan): Quantity[] {
  const cuts = [...new Set(points.flatMap(({ result }) => result?.cuts ?? []))];
  return [
    {
      id: 'efficiency',
      title: `Efficiency of ${plane}`,
      y: { title: 'Efficiency (%)' },
      caption: [
        'Unbiased, corrected for accidentals, 68 % intervals',
        ...(cuts.length > 1 ? ['the cuts vary'] : cuts),
      ].join(' · '),
      of: ({ efficiency }) =>
        efficiency && {
          y: 100 * efficiency.value,
          interval: [100 * efficiency.interval[0], 100 * efficiency.interval[1]],
        },
    },
    {
      id: 'noise',
      title: `Noise of ${plane}`,
      y: { title: 'Noise per pixel (Hz)', log: true },
      caption: 'Unmasked hits away from scintillator pulses · arrows: no hit, 95 % upper limit',
      of: ({ noise }) =>
        noise && { y: noise.value, ...(noise.isUpperLimit ? { isUpperLimit: true } : { interval: noise.interval }) },
    },
  ];
}

const SPEED_QUANTITIES: Quantity[] = [
  {
    id: 'throughput',
    title: 'Throughput',
    y: { title: 'Events decided (Hz)' },
    of: ({ performance }) => performance && { y: performance.eventRateHz },
  },
  {
    id: 'latency',
    title: 'Latency, 99th percentile',
    y: { title: 'Latency (ms)', log: true },
    caption: "From an event's first packet to its decision",
    of: ({ performance }) => performance?.latencyMs && { y: performance.latencyMs.p99 },
  },
  {
    id: 'misses',
    title: 'Deadline misses',
    y: { title: 'Late events (%)' },
    of: ({ performance }) => performance && { y: 100 * performance.missedShare },
  },
  {
    id: 'drops',
    title: 'Data dropped by the worst stage',
    y: { title: 'Dropped (%)' },
    of: ({ performance }) => performance && { y: 100 * performance.droppedShare },
  },
];

/** All that can be drawn. The first two are what the scan is about. */
export function quantitiesOf(scan: Scan): Quantity[] {
  const sensor = scan.plane === null ? [] : sensorQuantities(scan);
  const figures = new Map(
    scan.points.flatMap(({ result }) => result?.figures ?? []).map((figure) => [figure.id, figure]),
  );
  const ofRuns = [...figures.values()].map(({ id, title, unit }): Quantity => ({
    id: `run/${id}`,
    title: id.endsWith('.efficiency') ? `${title}, not corrected` : title,
    y: { title: titled(title, unit) },
    of(result) {
      const figure = result.figures.find((one) => one.id === id);
      return figure && { y: figure.value, interval: figure.interval };
    },
  }));
  return [...(isAboutSpeed(scan) ? [...SPEED_QUANTITIES, ...sensor] : [...sensor, ...SPEED_QUANTITIES]), ...ofRuns];
}

/** Values that are no numbers stand at 1, 2, 3. */
function placesOf({ axes }: Scan): number[] {
  return axes.at(-1)!.values.map((value, index) => (typeof value === 'number' ? value : index + 1));
}

/** Of the whole scan from the start, so that the curves grow into it. */
export function xAxisOf(scan: Scan): XyAxis {
  const { path, unit, values, baselineV } = scan.axes.at(-1)!;
  const direction = baselineV === undefined ? '' : `, more sensitive towards ${baselineV} V`;
  const places = placesOf(scan);
  const [least, most] = [Math.min(...places), Math.max(...places)];
  const isNumeric = typeof values[0] === 'number';
  const title = isNumeric
    ? titled(path, unit) + direction
    : `${path}: ${values.map((value, index) => `${index + 1} ${value}`).join(', ')}`;
  if (least > 0 && most / least > LOG_RATIO && isNumeric) return { title, log: true, range: [least / 1.5, most * 1.5] };
  const margin = 0.05 * (most - least || Math.abs(most) || 1);
  return { title, kind: isNumeric ? undefined : 'whole', range: [least - margin, most + margin] };
}

/** One curve for each combination of the outer values, and for each set of conditions within it. */
export function curvesOf(scan: Scan, quantity: Quantity): XySeries[] {
  const places = placesOf(scan);
  const isMixed = scan.points.some(({ result }) => result?.changed?.length);
  return Array.from({ length: scan.points.length / places.length }, (_, curve) => {
    const points = scan.points.slice(curve * places.length, (curve + 1) * places.length);
    const taken = points.flatMap(({ result, status }, index) =>
      result && status !== 'skipped' ? { result, x: places[index] } : [],
    );
    const conditions = taken.length === 0 ? [''] : [...new Set(taken.map(({ result }) => conditionsOf(result)))];
    return conditions.map((text) => ({
      label: [pointText(scan.axes.slice(0, -1), points[0].values), text || (isMixed ? firstConditionsOf(scan) : '')]
        .filter(Boolean)
        .join(', '),
      points: taken
        .filter(({ result }) => conditionsOf(result) === text)
        .map(({ result, x }) => ({
          ...{ x, y: null, ...quantity.of(result) },
          note: `run ${markedRun(result)}`,
        })),
    }));
  }).flat();
}
