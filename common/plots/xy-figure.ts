import type { Table } from '../text/table.js';
import { formatDateTime } from '../text/format.js';
import { formatScientific } from '../text/measured.js';
import { type Curve, type Figure, fractionOf, type Range, type Scale, type Zoom } from './figure.js';

export interface XyPoint {
  x: number;
  /** null: no data, which leaves a gap. */
  y: number | null;
  /** The ends of the error bar, not its lengths. */
  interval?: Range;
  /** Draws an arrow down from `y`. */
  isUpperLimit?: boolean;
  /** For the cursor's read-out: `run 12`. */
  note?: string;
}

export interface XySeries {
  /** An empty one stays out of the legend. */
  label: string;
  points: readonly XyPoint[];
  /** `joined-points` unless stated; `line` suits a fit or a trend. */
  shape?: Exclude<Curve['shape'], 'steps'>;
  /** Index into the palette; by default, the series' position. */
  colour?: number;
  dashed?: boolean;
}

export interface XyAxis extends Pick<Scale, 'title' | 'kind'> {
  /** Fixed, in place of one that fits the points. */
  range?: Range;
  /** For y, how the plot starts. */
  log?: boolean;
}

export interface XyData {
  x: XyAxis;
  y: XyAxis;
  series: readonly XySeries[];
}

const MARGIN = 0.06;

function fitted(values: readonly number[], log: boolean, kind?: Scale['kind']): Range {
  let [least, most] = [Infinity, -Infinity];
  for (const value of values) {
    if (!Number.isFinite(value) || (log && value <= 0)) continue;
    [least, most] = [Math.min(least, value), Math.max(most, value)];
  }
  if (least > most) return log ? [0.1, 10] : [0, 1];
  // Leaves room for the arrow under an upper limit.
  if (log) return [10 ** Math.floor(Math.log10(least / 2)), 10 ** Math.ceil(Math.log10(most * 1.1))];
  const lone = kind === 'time' ? 30_000 : kind === 'whole' ? 1 : Math.abs(most) * MARGIN || 1;
  const margin = (most - least) * MARGIN || lone;
  return [least - margin, most + margin];
}

const hasValue = (point: XyPoint): point is XyPoint & { y: number } => point.y !== null && Number.isFinite(point.y);

/** The point closest to a place, by distance on the screen. */
export function nearestPoint(
  { series }: XyData,
  scales: Pick<Figure, 'x' | 'y'>,
  x: number,
  y: number,
): { series: XySeries; point: XyPoint & { y: number } } | undefined {
  let [nearest, least] = [undefined as ReturnType<typeof nearestPoint>, Infinity];
  for (const one of series) {
    for (const point of one.points) {
      if (!hasValue(point)) continue;
      // Plots are wider than high, and a trend is read along x.
      const along = 4 * (fractionOf(scales.x, point.x) - fractionOf(scales.x, x));
      const distance = along ** 2 + (fractionOf(scales.y, point.y) - fractionOf(scales.y, y)) ** 2;
      if (distance < least) [nearest, least] = [{ series: one, point }, distance];
    }
  }
  return nearest;
}

function describe(data: XyData, label: string, point: XyPoint & { y: number }): string {
  const text = (value: number): string => (Number.isInteger(value) ? String(value) : formatScientific(value, 4));
  const place = data.x.kind === 'time' ? formatDateTime(point.x) : text(point.x);
  const interval = point.interval ? ` (${point.interval.map(text).join(' to ')})` : '';
  const value = `${place}: ${point.isUpperLimit ? 'below ' : ''}${text(point.y)}${interval}`;
  return [data.series.length > 1 && label, value, point.note].filter(Boolean).join(' · ');
}

export function xyFigure(data: XyData, zoom: Zoom | null, log: boolean): Figure {
  const all = data.series.flatMap(({ points }) => points);
  const xLog = data.x.log ?? false;
  const xValues = all.map((point) => point.x);
  const bounds = data.x.range ?? fitted(xValues, xLog, data.x.kind);
  const x: Scale = { ...data.x, log: xLog, range: zoom?.x ?? bounds };
  const shown = all.filter(hasValue).filter((point) => point.x >= x.range[0] && point.x <= x.range[1]);
  const heights = shown.flatMap((point) => [point.y, ...(point.interval ?? []), ...(point.isUpperLimit ? [0] : [])]);
  const stated = data.y.range && (!log || data.y.range[0] > 0) ? data.y.range : undefined;
  const y: Scale = { ...data.y, log, range: stated ?? fitted(heights, log, data.y.kind) };
  const curves = data.series.map(({ label, points, shape = 'joined-points', colour, dashed }, position): Curve => {
    const sorted = points.toSorted((a, b) => a.x - b.x);
    return {
      label,
      shape,
      dashed,
      colour: colour ?? position,
      x: sorted.map((point) => point.x),
      y: sorted.map((point) => (hasValue(point) ? point.y : null)),
      intervals: sorted.map((point) => point.interval),
      isUpperLimit: sorted.map((point) => point.isUpperLimit ?? false),
    };
  });
  const hidden = log ? shown.filter((point) => point.y <= 0).length : 0;
  const measured = data.series.some(({ shape }) => shape !== 'line')
    ? data.series.filter(({ shape }) => shape !== 'line')
    : data.series;
  const count = measured.reduce((sum, { points }) => sum + points.filter(hasValue).length, 0);
  return {
    x,
    y,
    curves,
    bounds: { x: bounds },
    facts: [
      { label: 'Points', value: String(count) },
      ...(hidden > 0 ? [{ label: 'Not positive, so not shown', value: String(hidden) }] : []),
    ],
    emptyReason: all.some(hasValue) ? undefined : 'No data',
    readOut: (atX, atY) => {
      const nearest = nearestPoint(data, { x, y }, atX, atY);
      return nearest ? describe(data, nearest.series.label, nearest.point) : '';
    },
  };
}

export function xyTable({ x, y, series }: XyData): Table {
  return {
    columns: ['series', x.title, y.title, 'low', 'high', 'upper_limit', 'note'],
    rows: series.flatMap(({ label, points }) =>
      points.map((point) => [
        label,
        x.kind === 'time' ? new Date(point.x).toISOString() : point.x,
        point.y,
        point.interval?.[0] ?? null,
        point.interval?.[1] ?? null,
        point.isUpperLimit ?? false,
        point.note ?? null,
      ]),
    ),
  };
}
