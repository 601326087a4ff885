import type { HistogramView } from '../../common/histograms/histogram-wire.js';
import type { Axis } from '../../common/histograms/histogram.js';
import { moments } from '../../common/histograms/moments.js';
import { formatNumber } from '../format.js';
import type { Figure } from '../../common/plots/figure.js';
import { binAt, histogramFigure, type Overlay } from '../../common/plots/histogram-figure.js';
import { sum } from '../../common/statistics/sum.js';

/** How a map is shown. `x` and `y` are its projections. */
export type MapMode = 'map' | 'x' | 'y' | 'ratio';

/** A map that was fetched with one bin across, as the histogram along the other axis. */
export function projected(view: HistogramView, onto: 'x' | 'y'): HistogramView {
  const axis = view[onto];
  if (!axis || !view.spec.y) return view;
  const bins = Float64Array.from(view.bins);
  return {
    ...view,
    spec: { ...view.spec, x: onto === 'x' ? view.spec.x : view.spec.y, y: undefined },
    x: axis,
    y: undefined,
    entries: sum(bins),
    moments: moments(axis, bins),
  };
}

const isSameAxis = (a?: Axis, b?: Axis): boolean => a?.bins === b?.bins && a?.min === b?.min && a?.max === b?.max;

/** A map over the reference's, bin by bin: counts at equal entries, efficiencies as they are. */
export function ratioFigure(view: HistogramView, log: boolean, reference: Overlay): Figure {
  const figure = histogramFigure(view, false, [reference]);
  const other = reference.view;
  if (!figure.map || !view.y) return figure;
  if (!isSameAxis(view.x, other.x) || !isSameAxis(view.y, other.y)) {
    const values = figure.map.values.map(() => NaN);
    return { ...figure, map: { ...figure.map, values }, emptyReason: 'The two maps have different bins' };
  }
  const share = ({ bins, denominator, entries }: HistogramView, bin: number): number =>
    bins[bin] / (denominator?.[bin] ?? entries);
  const values = figure.map.values.map((_, bin) =>
    share(other, bin) > 0 ? share(view, bin) / share(other, bin) : NaN,
  );
  const yAxis = view.y;
  return {
    ...figure,
    map: {
      ...figure.map,
      values,
      greysEmptyBins: true,
      greyLabel: 'Grey: no data',
      z: { title: `Ratio to ${reference.label}`, range: log ? [0.1, 10] : [0, 2], log },
    },
    readOut: (x, y) => {
      const ratio = values[binAt(yAxis, y) * view.x.bins + binAt(view.x, x)];
      return `${figure.readOut(x, y)}${Number.isNaN(ratio) ? '' : ` · ratio ${formatNumber(ratio)}`}`;
    },
  };
}
