import { axisWindow } from '../../common/histograms/rebin.js';
import type { Table } from '../../common/text/table.js';
import { formatCount, formatNumber } from '../format.js';
import {
  type ColourMap,
  type Figure,
  type Range,
  rangeAbove,
  rangeAround,
  type Scale,
  type Zoom,
} from '../../common/plots/figure.js';
import { binAt } from '../../common/plots/histogram-figure.js';
import { pixelAxis } from './picking.js';

export interface ValueMap {
  columns: number;
  rows: number;
  /** At row * columns + column. NaN or null: no value. */
  values?: ArrayLike<number | null>;
  /** With its unit. */
  zTitle?: string;
  /** Fixed, in place of the range of the values in view. */
  zRange?: Range;
}

const rangeOf = (values: readonly number[], log: boolean): Range =>
  log ? rangeAbove(values, log) : rangeAround(values, log, 0);

export function valueMapFigure(map: ValueMap, zoom: Zoom | null, log: boolean): Figure & { map: ColourMap } {
  const { values, zTitle = '', zRange } = map;
  const [xAxis, yAxis] = [pixelAxis('Column', map.columns), pixelAxis('Row', map.rows)];
  const x = axisWindow(xAxis, { maxBins: map.columns, min: zoom?.x[0], max: zoom?.x[1] });
  const y = axisWindow(yAxis, { maxBins: map.rows, min: zoom?.y?.[0], max: zoom?.y?.[1] });
  const [columns, rows] = [x.axis.bins, y.axis.bins];
  const valueAt = (column: number, row: number): number => values?.[row * map.columns + column] ?? NaN;
  const shown = new Float64Array(columns * rows).map((_, bin) =>
    valueAt(x.first + (bin % columns), y.first + Math.floor(bin / columns)),
  );
  const known = [...shown.filter(Number.isFinite)];
  const scaleOf = ({ title, min, max }: typeof xAxis): Scale => ({
    title,
    range: [min, max],
    log: false,
    kind: 'whole',
  });
  const range = zRange && (!log || zRange[0] > 0) ? zRange : rangeOf(known, log);
  return {
    x: scaleOf(x.axis),
    y: scaleOf(y.axis),
    curves: [],
    map: { columns, rows, values: shown, z: { title: zTitle, range, log }, greysEmptyBins: values !== undefined },
    bounds: { x: [xAxis.min, xAxis.max], y: [yAxis.min, yAxis.max] },
    facts: [{ label: 'Pixels', value: formatCount(values ? known.length : shown.length) }],
    readOut: (atX, atY) => {
      const [column, row] = [binAt(xAxis, atX), binAt(yAxis, atY)];
      const value = valueAt(column, row);
      const place = `Column ${column}, row ${row}`;
      return values ? `${place}: ${Number.isFinite(value) ? formatNumber(value, 4) : 'no data'}` : place;
    },
  };
}

export function valueMapTable({ columns, values = [], zTitle = 'value' }: ValueMap): Table {
  return {
    columns: ['column', 'row', zTitle],
    rows: Array.from(values, (value, pixel) => [pixel % columns, Math.floor(pixel / columns), value]),
  };
}
