import { type ReactNode, useMemo } from 'react';
import { histogramLines } from '../../../common/histograms/histogram-export.js';
import type { Layer } from '../../../common/planes/dut-plots.js';
import { layeredFigure } from '../../../common/plots/layered-figure.js';
import type { TableFormat } from '../../../common/text/table.js';
import { originOf } from '../../components/declared-plots.js';
import { fetchHistogram } from '../../engine/api.js';
import type { Shown } from '../../engine/shown.js';
import { PlotCard } from '../../plots/plot-card.js';
import { useHistogram } from '../../plots/use-histogram.js';
import { usePlotView } from '../../plots/use-plot-view.js';

interface OverlayPlotProps {
  shown: Shown;
  title: string;
  /** Up to five histograms on one axis. The numbers are the first one's. */
  layers: readonly Layer[];
  caption: string;
}

export function OverlayPlot({ shown, title, layers, caption }: OverlayPlotProps): ReactNode {
  const { source } = shown;
  const view = usePlotView();
  const useLayer = (position: number, from: string | undefined): ReturnType<typeof useHistogram> =>
    useHistogram(position < layers.length ? from : undefined, (layers.at(position) ?? layers[0]).spec, view);
  const { histogram, error } = useLayer(0, source);
  const [first, second, third, fourth] = [
    useLayer(1, source),
    useLayer(2, source),
    useLayer(3, source),
    useLayer(4, source),
  ].map((layer) => layer.histogram);
  const reference = useLayer(0, shown.reference);
  const figure = useMemo(
    () => layeredFigure(layers, [histogram, first, second, third, fourth], reference.histogram, view.log),
    [layers, histogram, first, second, third, fourth, reference.histogram, view.log],
  );
  const origin = originOf(shown);
  const numbers = async (format: TableFormat): Promise<Blob> => {
    const { signal } = new AbortController();
    const wholes = layers.map(({ spec }) => fetchHistogram(source, spec.id, { xBins: spec.x.bins }, signal));
    return new Blob([...histogramLines(await Promise.all(wholes), format, origin)]);
  };
  return (
    <PlotCard
      {...{ title, origin, figure, view, numbers }}
      caption={reference.error ? `${caption} · Reference lacks this histogram` : caption}
      problem={error ? `Not updated: ${error.message}` : undefined}
    />
  );
}
