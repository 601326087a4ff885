import type { HistogramView } from '../../common/histograms/histogram-wire.js';
import { type Axis, binCentre, type HistogramSpec } from '../../common/histograms/histogram.js';
import { binWidth } from '../../common/histograms/map-columns.js';
import { moments } from '../../common/histograms/moments.js';
import { formatNumber } from '../format.js';
import { titleOf } from '../../common/plots/axis-text.js';
import { binContent, typicalValues } from '../../common/plots/bin-content.js';
import { type Figure, rangeAround, type Scale } from '../../common/plots/figure.js';
import { binAt, binOf, histogramFigure, type Overlay } from '../../common/plots/histogram-figure.js';
import { pooledMap } from '../../common/plots/pooled-map.js';
import { sum } from '../../common/statistics/sum.js';

/** How a map is shown. `x` and `y` are its projections. */
export type MapMode = 'map' | 'x' | 'y' | 'ratio';

export const comparisonOf = ({ mean }: HistogramSpec): string => (mean ? 'Difference' : 'Ratio');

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

const hasSameBins = (a: Axis, b: Axis): boolean => Math.abs(binWidth(a) / binWidth(b) - 1) < 1e-9;

/** Efficiencies and means as they are, and counts as a share of all entries for each unit of area. */
function comparable(view: HistogramView): Float64Array {
  const { values } = binContent(view);
  const weight = view.denominator ? 1 : 1 / (view.entries * binWidth(view.x) * binWidth(view.y!));
  return values.map((value) => value * weight);
}

/** A map over the reference's, bin by bin. Means may be zero or negative, so theirs is a difference. */
export function ratioFigure(given: HistogramView, log: boolean, { label, view: reference }: Overlay): Figure {
  const [view, other] = [pooledMap(given), pooledMap(reference)];
  const figure = histogramFigure(given, false, [{ label, view: other }]);
  const { x: columns, y: rows, spec } = view;
  if (!figure.map || !rows) return figure;
  // The two may be cropped to different ranges, but must have been filled in the same bins.
  if (!other.spec.y || !hasSameBins(spec.x, other.spec.x) || !hasSameBins(spec.y!, other.spec.y)) {
    const values = figure.map.values.map(() => NaN);
    return { ...figure, map: { ...figure.map, values }, emptyReason: 'The two maps have different bins' };
  }
  const theirs = comparable(other);
  const values = comparable(view).map((ours, bin) => {
    const same = binOf(other, binCentre(columns, bin % columns.bins), binCentre(rows, Math.floor(bin / columns.bins)));
    if (same === undefined) return NaN;
    if (spec.mean) return ours - theirs[same];
    return theirs[same] > 0 ? ours / theirs[same] : NaN;
  });
  const z: Scale = spec.mean
    ? {
        title: titleOf({ ...spec.mean, title: `Difference to ${label}` }),
        range: rangeAround(typicalValues(values, view.denominator!), false, 0),
        log: false,
      }
    : { title: `Ratio to ${label}`, range: log ? [0.1, 10] : [0, 2], log };
  return {
    ...figure,
    map: { ...figure.map, values, greysEmptyBins: true, greyLabel: 'Grey: no data', z },
    readOut: (x, y) => {
      const value = values[binAt(rows, y) * columns.bins + binAt(columns, x)];
      const compared = ` · ${comparisonOf(spec).toLowerCase()} ${formatNumber(value)}`;
      return figure.readOut(x, y) + (Number.isNaN(value) ? '' : compared);
    },
  };
}
