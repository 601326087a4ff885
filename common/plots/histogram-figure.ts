import type { HistogramView } from '../histograms/histogram-wire.js';
import { type Axis, binCentre, efficiencyPercent } from '../histograms/histogram.js';
import { formatCount, formatEfficiency, formatFixed, formatNumber, formatUnit, NO_VALUE } from '../text/format.js';
import { sum } from '../statistics/sum.js';
import { isClearlyNotGaussian } from './core-shape.js';
import {
  type ColourMap,
  type Curve,
  type Fact,
  type Figure,
  rangeAbove,
  type Scale,
  type Mark,
  type MarkLayer,
  type Range,
} from './figure.js';

const FIT_REACH_SIGMAS = 2.5;
const FIT_POINTS = 61;
/** With room at both ends, or 0 % and 100 % would hide behind the frame and pass for empty bins. */
const EFFICIENCY_RANGE: Range = [-4, 104];
const LOG_EFFICIENCY_RANGE: Range = [1, 120];
/** The fit's colour comes last. */
const OVERLAY_COLOURS = [2, 3, 4, 5, 1];

/** The same histogram of another run. */
export interface Overlay {
  label: string;
  view: HistogramView;
}

const binWidth = (axis: Axis): number => (axis.max - axis.min) / axis.bins;
export const binAt = (axis: Axis, value: number): number =>
  Math.max(0, Math.min(axis.bins - 1, Math.floor((value - axis.min) / binWidth(axis))));
const covers = ({ min, max }: Axis, value: number): boolean => value >= min && value <= max;
const unitOf = ({ unit }: Axis): string => (unit ? ` ${formatUnit(unit)}` : '');
const withUnit = (value: number, axis: Axis, digits = 3): string => formatNumber(value, digits) + unitOf(axis);

function scaleOf({ title, unit, min, max }: Axis): Scale {
  return { title: unit ? `${title} [${formatUnit(unit)}]` : title, range: [min, max], log: false };
}

/** Counts, or per cent of the denominator. NaN where there is nothing to divide by. */
function valuesOf({ bins, denominator }: HistogramView): Float64Array {
  const values = Float64Array.from(bins);
  return denominator ? values.map((count, bin) => efficiencyPercent(count, denominator[bin]) ?? NaN) : values;
}

const isEmpty = ({ denominator, entries }: HistogramView): boolean =>
  denominator ? !denominator.some(Boolean) : entries === 0;

/** Bands over the bins of an efficiency curve that nothing has probed, since a gap alone would read as 0 %. */
function unprobedLayer({ x, denominator = new Float64Array() }: HistogramView): MarkLayer {
  const edge = (bin: number): number => x.min + bin * binWidth(x);
  const marks: Mark[] = [];
  denominator.forEach((total, bin) => {
    if (total > 0) return;
    const from = denominator[bin - 1] === 0 ? marks.pop()!.x[0] : edge(bin);
    marks.push({ x: [from, edge(bin + 1)] });
  });
  return { label: 'Grey: no data', tone: 'quiet', marks };
}

function describeBin(view: HistogramView, x: number, y: number): string {
  const bin = (view.y ? binAt(view.y, y) * view.x.bins : 0) + binAt(view.x, x);
  const matched = view.bins[bin];
  if (!view.denominator) return `${formatCount(matched)} entries`;
  const total = view.denominator[bin];
  return `${formatEfficiency({ matched, total })} (${formatCount(matched)} / ${formatCount(total)})`;
}

function factsOf({ entries, moments, core, x, y, bins, denominator }: HistogramView): Fact[] {
  if (denominator) {
    const [matched, total] = [sum(bins), sum(denominator)];
    return [
      { label: 'In view', value: formatEfficiency({ matched, total }) },
      { label: 'k / N', value: `${formatCount(matched)} / ${formatCount(total)}` },
    ];
  }
  const facts = [{ label: 'Entries', value: formatCount(entries) }];
  if (y) return facts;
  // A mean is worth no more decimals than the width beside it.
  const pair = (labels: [string, string], mean?: number, width?: number): Fact[] => {
    if (mean === undefined || width === undefined) return labels.map((label) => ({ label, value: NO_VALUE }));
    const decimals = formatNumber(width).split('.')[1]?.length ?? 0;
    return [
      { label: labels[0], value: formatFixed(mean, decimals) + unitOf(x) },
      { label: labels[1], value: withUnit(width, x) },
    ];
  };
  return facts.concat(
    core ? pair(['Fit mean', 'Fit σ'], core.mean, core.sigma) : pair(['Mean', 'RMS'], moments?.mean, moments?.rms),
  );
}

function stepsOf(view: HistogramView, weight = 1): Pick<Curve, 'shape' | 'x' | 'y'> {
  const y = Array.from(valuesOf(view), (value) => (Number.isNaN(value) ? null : value * weight));
  const x = Array.from({ length: y.length + 1 }, (_, edge) => view.x.min + edge * binWidth(view.x));
  return { shape: 'steps', x, y: [...y, y[y.length - 1]] };
}

function fitCurve({ amplitude, mean, sigma }: NonNullable<HistogramView['core']>): Curve {
  const pulls = Array.from(
    { length: FIT_POINTS },
    (_, point) => FIT_REACH_SIGMAS * ((2 * point) / (FIT_POINTS - 1) - 1),
  );
  return {
    label: 'Gaussian core fit',
    shape: 'line',
    colour: 1,
    x: pulls.map((pull) => mean + pull * sigma),
    y: pulls.map((pull) => amplitude * Math.exp(-0.5 * pull ** 2)),
  };
}

function overlayCurve(view: HistogramView, { label, view: other }: Overlay, position: number): Curve {
  const style = { colour: OVERLAY_COLOURS[position % OVERLAY_COLOURS.length], dashed: true };
  if (view.denominator) return { label, ...style, ...stepsOf(other) };
  // Equal areas, whatever the two binnings.
  const weight = view.entries ? ((view.entries / other.entries) * binWidth(view.x)) / binWidth(other.x) : 1;
  return { label: `${label}, scaled`, ...style, ...stepsOf(other, weight) };
}

function curvesOf(
  view: HistogramView,
  log: boolean,
  overlays: readonly Overlay[],
  label: string,
): Pick<Figure, 'y' | 'curves' | 'layers'> {
  const curves: Curve[] = [
    { label, colour: 0, filled: !view.denominator, ...stepsOf(view) },
    ...overlays.flatMap((overlay, position) => (isEmpty(overlay.view) ? [] : [overlayCurve(view, overlay, position)])),
  ];
  // A peak narrower than a bin would tower over the data.
  const core = view.core && view.core.sigma >= binWidth(view.x) / 2 ? view.core : null;
  const heights = [...curves.flatMap((curve) => curve.y), core?.amplitude ?? null];
  const y: Scale = view.denominator
    ? { title: 'Efficiency [%]', range: log ? LOG_EFFICIENCY_RANGE : EFFICIENCY_RANGE, log }
    : { title: 'Entries per bin', range: rangeAbove(heights, log), log };
  return { y, curves: core ? [...curves, fitCurve(core)] : curves, layers: isEmpty(view) ? [] : [unprobedLayer(view)] };
}

function coloursOf(view: HistogramView, log: boolean): Pick<ColourMap, 'values' | 'z'> {
  if (!view.denominator) {
    const values = valuesOf(view).map((count) => count || NaN);
    return { values, z: { title: 'Entries per bin', range: rangeAbove(values, log), log } };
  }
  // The logarithm of an efficiency near 100 % shows nothing; that of what is missing does.
  return log
    ? {
        values: valuesOf(view).map((percent) => 100 - percent),
        z: { title: 'Inefficiency [%]', range: [0.1, 100], log },
      }
    : { values: valuesOf(view), z: { title: 'Efficiency [%]', range: [0, 100], log } };
}

function mapOf(view: HistogramView, yAxis: Axis, log: boolean): Pick<Figure, 'y' | 'curves' | 'map'> {
  const greysEmptyBins = view.denominator !== undefined;
  const map = { columns: view.x.bins, rows: yAxis.bins, greysEmptyBins, ...coloursOf(view, log) };
  return { y: scaleOf(yAxis), curves: [], map: greysEmptyBins ? { ...map, greyLabel: 'Grey: no data' } : map };
}

/** Overlays are drawn over a curve; on a map they appear in the cursor's read-out. `label` names the data among them. */
export function histogramFigure(
  fitted: HistogramView,
  log: boolean,
  overlays: readonly Overlay[] = [],
  label = 'Data',
): Figure {
  // The σ of a fit that does not describe the peak would be taken for a resolution.
  const isMisfit = isClearlyNotGaussian(fitted);
  const view = isMisfit ? { ...fitted, core: null } : fitted;
  const centre = (axis: Axis, value: number): string => withUnit(binCentre(axis, binAt(axis, value)), axis, 4);
  const xScale = scaleOf(view.x);
  return {
    x: isMisfit ? { ...xScale, title: `${xScale.title} · not Gaussian, so no fit` } : xScale,
    ...(view.y ? mapOf(view, view.y, log) : curvesOf(view, log, overlays, label)),
    bounds: { x: [view.spec.x.min, view.spec.x.max], y: view.y && view.spec.y && [view.spec.y.min, view.spec.y.max] },
    facts: factsOf(view),
    emptyReason: isEmpty(view) ? 'No entries' : undefined,
    readOut: (x, y) => {
      const place = view.y ? `x ${centre(view.x, x)}, y ${centre(view.y, y)}` : centre(view.x, x);
      const others = overlays
        .filter(({ view: other }) => covers(other.x, x) && (!other.y || covers(other.y, y)))
        .map((overlay) => ` · ${overlay.label} ${describeBin(overlay.view, x, y)}`);
      return `${place}: ${describeBin(view, x, y)}${others.join('')}`;
    },
  };
}
