import { memo, type ReactNode, useEffect, useMemo } from 'react';
import type { HistogramSpec } from '../../common/histogram.js';
import { histogramFigure } from './histogram-figure.js';
import { PlotCard } from './plot-card.js';
import { useHistogram } from './use-histogram.js';
import { usePlotView } from './use-plot-view.js';

interface HistogramPlotProps {
  /** Whose histograms: `analysis/7`. */
  source: string;
  spec: HistogramSpec;
  /** Another source, whose histogram of the same id is overlaid. */
  reference?: string;
  /** Printed with the plot and in its exports. */
  caption?: string;
  /** Names the source in exports. */
  origin?: string;
}

function plotTitle({ title, plane }: HistogramSpec): string {
  // The plane comes first, so that it survives when a long title is cut short.
  return plane === undefined ? title : `${plane} · ${title}`;
}

/** Any declared histogram, in one or two dimensions. It fetches its own contents. */
export const HistogramPlot = memo(function HistogramPlot(props: HistogramPlotProps): ReactNode {
  const { source, spec, reference, caption, origin = source } = props;
  const view = usePlotView();
  const { histogram, error } = useHistogram(source, spec, view);
  const overlay = useHistogram(reference, spec, view);
  const figure = useMemo(
    () => (histogram ? histogramFigure(histogram, view.log, overlay.histogram) : null),
    [histogram, view.log, overlay.histogram],
  );

  // A zoom on the old axes could show an empty stretch of the new ones.
  const { setZoom } = view;
  useEffect(() => setZoom(null), [setZoom, spec.x.min, spec.x.max, spec.y?.min, spec.y?.max]);

  const remarks = [caption, spec.y && spec.denominatorId && 'grey: no data', overlay.error && 'No reference'];
  return (
    <PlotCard
      title={plotTitle(spec)}
      caption={remarks.filter(Boolean).join(' · ')}
      origin={origin}
      figure={figure}
      problem={error ? `Not updated: ${error.message}` : undefined}
      view={view}
    />
  );
});
