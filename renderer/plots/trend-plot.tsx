import { memo, type ReactNode, useMemo } from 'react';
import { formatNumber, NO_VALUE } from '../format.js';
import { type Curve, type Figure, type Range, rangeAbove, type Zoom } from '../../common/plots/figure.js';
import { PlotCard } from './plot-card.js';
import { usePlotView } from './use-plot-view.js';

export interface TrendSeries<Sample> {
  label: string;
  valueOf: (sample: Sample) => number | null;
  /** A limit rather than a measurement. */
  dashed?: boolean;
}

/** A declaration of quantities that share one axis. */
export interface TrendSpec<Sample> {
  title: string;
  /** With its unit. */
  yTitle: string;
  series: readonly TrendSeries<Sample>[];
  startsLog?: boolean;
}

interface Timed {
  elapsedS: number;
}

interface TrendPlotProps<Sample> {
  spec: TrendSpec<Sample>;
  /** Oldest first. */
  samples: readonly Sample[];
  /** Another run's samples, drawn dashed. */
  reference?: readonly Sample[];
  /** Where the data come from, for exports. */
  origin: string;
  /** Shown until there is a line to draw. */
  emptyReason: string;
}

const MIN_SPAN_S = 10;

function trendFigure<Sample extends Timed>(
  { spec, samples, reference = [], emptyReason }: Omit<TrendPlotProps<Sample>, 'origin'>,
  zoom: Zoom | null,
  log: boolean,
): Figure {
  const startS = Math.floor(samples[0]?.elapsedS ?? 0);
  const whole: Range = [startS, Math.max(startS + MIN_SPAN_S, samples.at(-1)?.elapsedS ?? 0)];
  const range = zoom?.x ?? whole;
  const curvesOf = (points: readonly Sample[], isReference: boolean): Curve[] =>
    spec.series.map(({ label, valueOf, dashed }, colour) => ({
      label: isReference ? `${label} (reference)` : label,
      shape: 'line',
      colour,
      dashed: isReference || dashed,
      x: points.map((sample) => sample.elapsedS),
      y: points.map(valueOf),
    }));
  const curves = [
    ...(samples.length > 1 ? curvesOf(samples, false) : []),
    ...(reference.length > 1 ? curvesOf(reference, true) : []),
  ];
  const shown = curves.flatMap(({ x, y }) => y.filter((_, index) => x[index] >= range[0] && x[index] <= range[1]));
  const [bottom, top] = rangeAbove(shown, log);
  const hasLine = curves.some(
    ({ y }, index) => !spec.series[index % spec.series.length].dashed && y.filter((value) => value !== null).length > 1,
  );
  const textOf = (value: number | null): string => (value === null ? NO_VALUE : formatNumber(value));
  return {
    x: { title: 'Elapsed time [s]', range, log: false },
    // Room below zero, or a steady zero would hide behind the frame and read as no data.
    y: { title: spec.yTitle, range: [log ? bottom : -0.04 * top, top], log },
    curves,
    bounds: { x: whole },
    facts: [{ label: 'Samples', value: String(samples.length) }],
    emptyReason: hasLine ? undefined : emptyReason,
    readOut: (elapsedS) => {
      const sample = samples.find((candidate) => candidate.elapsedS >= elapsedS) ?? samples.at(-1);
      if (sample === undefined) return '';
      const values = spec.series.map(({ label, valueOf }) => `${label} ${textOf(valueOf(sample))}`);
      return `${sample.elapsedS.toFixed(0)} s: ${values.join(' · ')}`;
    },
  };
}

function Trend<Sample extends Timed>({
  spec,
  samples,
  reference,
  origin,
  emptyReason,
}: TrendPlotProps<Sample>): ReactNode {
  const view = usePlotView(spec.startsLog);
  const figure = useMemo(
    () => trendFigure({ spec, samples, reference, emptyReason }, view.zoom, view.log),
    [spec, samples, reference, emptyReason, view.zoom, view.log],
  );
  return <PlotCard title={spec.title} origin={origin} figure={figure} view={view} />;
}

/** Quantities against time. */
export const TrendPlot = memo(Trend) as typeof Trend;
