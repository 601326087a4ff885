import type { HistogramView } from '../histograms/histogram-wire.js';
import { type Axis, binCentre } from '../histograms/histogram.js';
import { binWidth } from '../histograms/map-columns.js';
import { spreadComb } from '../histograms/spectrum-peak.js';
import { titleOf, withUnit } from './axis-text.js';
import { binContent } from './bin-content.js';
import type { Curve, Fact, Figure, Mark, MarkLayer, Range, Scale } from './figure.js';
import { describePeak } from './peak-description.js';
import { pooledMap } from './pooled-map.js';
import { mergedView, residualBins } from './residual-bins.js';

/** The fit's colour comes last. */
const OVERLAY_COLOURS = [2, 3, 4, 5, 1];
/** A multiplicity's axis shows this share of the entries, in steps of so many bins, so that a live plot stands still. */
const MULTIPLICITY = { share: 0.999, stepBins: 4 };

/** The same histogram of another run, or another one of the same quantity. Its axes may differ. */
export interface Overlay {
  label: string;
  view: HistogramView;
  /** Keeps its counts, as a part of the same data does. Otherwise it is scaled to the same area. */
  isUnscaled?: boolean;
  /** Index into the palette's curve colours. */
  colour?: number;
}

export const binAt = (axis: Axis, value: number): number =>
  Math.max(0, Math.min(axis.bins - 1, Math.floor((value - axis.min) / binWidth(axis))));
const covers = ({ min, max }: Axis, value: number): boolean => value >= min && value <= max;
const rangeOf = ({ min, max }: Axis): Range => [min, max];
const scaleOf = (axis: Axis): Scale => ({
  title: titleOf(axis.logOf ?? axis),
  range: rangeOf(axis),
  log: false,
  ...(axis.logOf && { kind: 'exponent' }),
});
const placeText = (value: number, axis: Axis): string =>
  withUnit(axis.logOf ? 10 ** value : value, axis.logOf ?? axis, 4);

const isZoomed = ({ x, spec }: HistogramView): boolean => x.min > spec.x.min || x.max < spec.x.max;

/** Undefined outside the view. */
export function binOf(view: HistogramView, x: number, y: number): number | undefined {
  if (!covers(view.x, x) || (view.y && !covers(view.y, y))) return undefined;
  return (view.y ? binAt(view.y, y) * view.x.bins : 0) + binAt(view.x, x);
}

const isEmpty = ({ denominator, entries }: HistogramView): boolean =>
  denominator ? !denominator.some(Boolean) : entries === 0;

/** Bands over the bins of a curve of efficiencies or means that nothing has probed, since a gap alone would read as 0 %. */
function unprobedLayer({ x, denominator = new Float64Array() }: HistogramView): MarkLayer {
  const edge = (bin: number): number => x.min + bin * binWidth(x);
  const marks: Mark[] = [];
  denominator.forEach((total, bin) => {
    if (total > 0) return;
    const from = denominator[bin - 1] === 0 ? marks.pop()!.x[0] : edge(bin);
    marks.push({ x: [from, edge(bin + 1)] });
  });
  return { label: 'Grey: no data', tone: 'quiet', isShade: true, marks };
}

function stepsOf(view: HistogramView, weight = 1): Pick<Curve, 'shape' | 'x' | 'y'> {
  const y = Array.from(binContent(view).values, (value) => (Number.isNaN(value) ? null : value * weight));
  const x = Array.from({ length: y.length + 1 }, (_, edge) => view.x.min + edge * binWidth(view.x));
  return { shape: 'steps', x, y: [...y, y[y.length - 1]] };
}

function overlayCurve(
  view: HistogramView,
  { label, view: other, isUnscaled, colour }: Overlay,
  position: number,
): Curve {
  const style = { colour: colour ?? OVERLAY_COLOURS[position % OVERLAY_COLOURS.length], dashed: !isUnscaled };
  if (view.denominator) return { label, ...style, ...stepsOf(other) };
  // Equal areas for equal entries, whatever the two binnings.
  const perBin = view.entries ? binWidth(view.x) / binWidth(other.x) : 1;
  if (isUnscaled) return { label, ...style, ...stepsOf(other, perBin) };
  return { label: `${label}, scaled`, ...style, ...stepsOf(other, perBin * (view.entries / other.entries || 1)) };
}

function curvesOf(
  view: HistogramView,
  log: boolean,
  overlays: readonly Overlay[],
  label: string,
  fit?: Curve,
): Pick<Figure, 'y' | 'curves' | 'layers'> {
  const curves: Curve[] = [
    { label, colour: 0, filled: !view.denominator, ...stepsOf(view) },
    ...overlays.flatMap((overlay, position) => (isEmpty(overlay.view) ? [] : [overlayCurve(view, overlay, position)])),
  ];
  const heights = [...curves.flatMap((curve) => curve.y), fit ? Math.max(...fit.y.map(Number)) : null];
  return {
    y: binContent(view).scale(heights, log),
    curves: fit ? [...curves, fit] : curves,
    layers: isEmpty(view) ? [] : [unprobedLayer(view)],
  };
}

function mapOf(view: HistogramView, yAxis: Axis, log: boolean): Pick<Figure, 'y' | 'curves' | 'map'> {
  const greysEmptyBins = view.denominator !== undefined;
  const map = { columns: view.x.bins, rows: yAxis.bins, greysEmptyBins, ...binContent(view).colours(log) };
  return { y: scaleOf(yAxis), curves: [], map: greysEmptyBins ? { ...map, greyLabel: 'Grey: no data' } : map };
}

/** Calibrated codes fill only some of a spectrum's bins, which would tower over the fit. */
function withoutGaps(view: HistogramView): HistogramView {
  const bins = view.spec.landauGauss && spreadComb(view.bins);
  return bins ? { ...view, bins } : view;
}

const pitchOver = (parts: number): string => (parts === 1 ? 'one pitch' : `pitch/${parts}`);
const spanOf = (ranges: Range[]): Range => [Math.min(...ranges.flat()), Math.max(...ranges.flat())];

/** A reference may peak elsewhere, while a part of the same data may not widen the range by its few entries. */
function residualRange({ view, isUnscaled }: Overlay): Range[] {
  const range = isUnscaled ? undefined : residualBins(view)?.range;
  return range ? [range] : [];
}

function filledMultiplicities({ x, bins, entries }: HistogramView): Range {
  const { share, stepBins } = MULTIPLICITY;
  let upTo = 0;
  const filled = bins.findIndex((count) => (upTo += count) >= share * entries) + 1;
  return [x.min, Math.min(x.max, x.min + stepBins * Math.ceil((filled + 1) / stepBins) * binWidth(x))];
}

/** A curve that is not zoomed makes room for overlays whose axes reach further. */
function xRanges(view: HistogramView, overlays: readonly Overlay[], log: boolean): { shown: Range; whole: Range } {
  const views = [view, ...overlays.map((overlay) => overlay.view).filter((other) => !other.y && !isEmpty(other))];
  const shownOf = (one: HistogramView): Range =>
    view.spec.isMultiplicity && !log ? filledMultiplicities(one) : rangeOf(one.x);
  return {
    shown: isZoomed(view) ? rangeOf(view.x) : spanOf(views.map(shownOf)),
    whole: spanOf(views.map(({ spec }) => rangeOf(spec.x))),
  };
}

function poolingFacts({ x, y, spec, bins }: HistogramView, given: HistogramView): Fact[] {
  if (!y || !spec.y || bins.length === given.bins.length) return [];
  const joined = [binWidth(x) / binWidth(spec.x), binWidth(y) / binWidth(spec.y)].map(Math.round);
  return [{ label: 'Bins joined', value: joined.join(' × ') }];
}

/** Overlays are drawn over a curve; on a map they appear in the cursor's read-out. `label` names the data among them. */
export function histogramFigure(
  given: HistogramView,
  log: boolean,
  others: readonly Overlay[] = [],
  label = 'Data',
): Figure {
  const residual = isZoomed(given) ? null : residualBins(given);
  const drawn = (view: HistogramView): HistogramView => (residual ? mergedView(view, residual) : withoutGaps(view));
  const view = pooledMap(drawn(given));
  const overlays = others.map((other) => ({ ...other, view: drawn(other.view) }));
  // A Gaussian says nothing about a comb.
  const peak = describePeak(residual?.binsPerPitch ? { ...given, core: null } : given, binWidth(view.x));
  const remark = residual?.binsPerPitch ? `bins of ${pitchOver(residual.binsPerPitch)}` : peak.remark;
  // A log scale is for the tails.
  const around = residual && !log && spanOf([residual.range, ...others.flatMap(residualRange)]);
  const ranges = around ? { shown: around, whole: around } : xRanges(view, overlays, log);
  const scale: Scale = { ...scaleOf(view.x), ...(view.spec.isMultiplicity && { kind: 'whole' }) };
  const readers = [{ label: '', view }, ...overlays].map((read) => ({ ...read, content: binContent(read.view) }));
  const centre = (axis: Axis, value: number): string => placeText(binCentre(axis, binAt(axis, value)), axis);
  return {
    x: { ...scale, title: [scale.title, remark].filter(Boolean).join(' · '), range: ranges.shown },
    ...(view.y
      ? mapOf(view, view.y, log)
      : curvesOf(view, log, overlays, label, peak.curve ?? (others.length > 0 ? undefined : peak.box))),
    bounds: { x: ranges.whole, y: view.y && view.spec.y && rangeOf(view.spec.y) },
    facts: [...binContent(view).facts(), ...peak.facts, ...poolingFacts(view, given)],
    emptyReason: isEmpty(view) ? 'No entries' : undefined,
    readOut: (x, y) => {
      const parts = readers.flatMap((reader) => {
        const bin = binOf(reader.view, x, y);
        return bin === undefined ? [] : `${reader.label} ${reader.content.describe(bin)}`.trim();
      });
      const place = covers(view.x, x) ? centre(view.x, x) : placeText(x, view.x);
      return `${view.y ? `x ${place}, y ${centre(view.y, y)}` : place}: ${parts.join(' · ')}`;
    },
  };
}
