import type { XyAxis, XyPoint } from '../plots/xy-figure.js';
import { figureTitle, gapText, isUncalibratedCharge } from '../runs/figure-words.js';
import { figureGroup, type RunFigure } from '../runs/figures.js';
import { formatCount, formatUnit } from '../text/format.js';
import { formatScientific, formatWithInterval } from '../text/measured.js';
import { isNoisePerEvent } from './scan-noise.js';
import { looksUnaligned, type PointResult, resultsOf, type Scan } from './scans.js';
import { isAboutSpeed } from './working-point.js';

export interface Quantity {
  id: string;
  title: string;
  /** The heading under which a picker lists it. */
  group: string;
  /** It is what the scan is about, and so is shown without being asked for. */
  isLeading: boolean;
  y: XyAxis;
  caption?: string;
  /** Only for a figure of the points' runs: its column's title, with the unit. */
  heading?: string;
  of: (result: PointResult) => Omit<XyPoint, 'x'> | null | undefined;
}

type Drawn = Omit<Quantity, 'group' | 'isLeading'>;

/** The measured plane's figures that lead. Of each line, the first that has values is taken. */
const LEADING_FIGURES = [
  ['charge_mpv', 'charge_mean'],
  ['matched_cluster_size', 'cluster_size'],
  ['resolution_x', 'residual_x_rms'],
  ['resolution_y', 'residual_y_rms'],
  ['time_resolution'],
  ['corrected_time_resolution'],
];

/** What a caption says of the points. Doubtful ones are marked in the drawing. */
const MARKS: Record<string, (result: PointResult) => boolean> = {
  sampled: ({ flags }) => flags.includes('sampled'),
  'looks unaligned': looksUnaligned,
  're-analysed': ({ reanalysis }) => reanalysis !== undefined,
};

export const titled = (title: string, unit: string): string => (unit ? `${title} (${formatUnit(unit)})` : title);

function sensorQuantities(scan: Scan): Drawn[] {
  const { plane, points } = scan;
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
      y: { title: isNoisePerEvent(scan) ? 'Hits per pixel and event' : 'Noise per pixel (Hz)', log: true },
      caption: 'Unmasked hits that no particle explains · arrows: no hit, 95 % upper limit',
      of: ({ noise }) =>
        noise && { y: noise.value, ...(noise.isUpperLimit ? { isUpperLimit: true } : { interval: noise.interval }) },
    },
  ];
}

const SPEED_QUANTITIES: Drawn[] = [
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

/** An axis has little room, so it leaves the plane, the region and the details to the plot's title. */
function briefly(title: string, plane: string | undefined): string {
  const [brief] = (plane ? title.replace(`${plane} `, '').replace(/^\(\w+\) /, '') : title).split(', ');
  return brief.charAt(0).toUpperCase() + brief.slice(1);
}

function figureQuantity(given: RunFigure, isLeading: boolean): Quantity {
  const { id, unit, interval, plane } = given;
  const title = figureTitle(given);
  const standsIn = isLeading && id.endsWith('.charge_mean');
  return {
    id: `run/${id}`,
    title: id.endsWith('.efficiency') ? `${title}, not corrected` : title,
    group: figureGroup(id),
    isLeading,
    y: { title: titled(briefly(title, plane), isUncalibratedCharge(given) ? 'as read out' : unit) },
    caption: standsIn ? 'The mean, because no point has a Landau fit' : interval && '68 % intervals',
    heading: titled(title, unit),
    of(result) {
      // A charge in electrons does not belong on a curve of uncalibrated ones.
      const figure = result.figures.find((one) => one.id === id && one.unit === unit);
      return figure && { y: figure.value, interval: figure.interval };
    },
  };
}

function figureQuantities(scan: Scan, results: PointResult[]): Quantity[] {
  const measured = results.flatMap(({ figures }) => figures).filter(({ value }) => value !== null);
  const figures = new Map(measured.map((figure) => [figure.id, figure]));
  const leading = (isAboutSpeed(scan) ? [] : LEADING_FIGURES).flatMap(
    (names) => names.map((name) => figures.get(`${scan.plane}.${name}`)).find(Boolean) ?? [],
  );
  return [...new Set([...leading, ...figures.values()])].map((one) => figureQuantity(one, leading.includes(one)));
}

/** All that has a value at some point, the leading ones first. Before the first point, what the scan is about. */
export function quantitiesOf(scan: Scan): Quantity[] {
  const results = resultsOf(scan);
  const ofSpeed = isAboutSpeed(scan);
  const ofPoints: Quantity[] = [
    ...(scan.plane === null ? [] : sensorQuantities(scan)).map((one) => ({
      ...one,
      group: 'Scan',
      isLeading: !ofSpeed,
    })),
    ...SPEED_QUANTITIES.map((one, place) => ({ ...one, group: 'Trigger', isLeading: ofSpeed && place < 2 })),
  ].filter(({ of, isLeading }) => (results.length === 0 ? isLeading : results.some(of)));
  const marks = Object.entries(MARKS).map(([mark, holds]) => {
    const runs = results.filter(holds).map(({ run }) => run);
    if (runs.length === 0) return '';
    return `${mark}: ${runs.length === results.length ? 'all points' : `run ${runs.join(', ')}`}`;
  });
  return [...ofPoints, ...figureQuantities(scan, results)]
    .sort((a, b) => Number(b.isLeading) - Number(a.isLeading))
    .map((one) => ({ ...one, caption: [one.caption, ...marks].filter(Boolean).join(' · ') }));
}

/** A quantity's value at a point, with its error and without its unit. */
export function valueTextOf({ id, of }: Quantity, result: PointResult, countText = formatCount): string {
  const { y = null, interval } = of(result) ?? {};
  if (y === null) return gapText(result.figures, id.replace('run/', ''));
  if (interval) return formatWithInterval(y, interval);
  return Number.isInteger(y) ? countText(y) : formatScientific(y, 4);
}
