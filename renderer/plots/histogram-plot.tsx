import { memo, type ReactNode, useCallback, useEffect, useMemo, useState } from 'react';
import { histogramLines } from '../../common/histograms/histogram-export.js';
import type { HistogramView } from '../../common/histograms/histogram-wire.js';
import type { HistogramSpec } from '../../common/histograms/histogram.js';
import type { TableFormat } from '../../common/text/table.js';
import { fetchHistogram } from '../engine/api.js';
import { detachPlot } from './detach.js';
import type { Area } from './figure-chart.js';
import { histogramTitle } from '../../common/plots/axis-text.js';
import type { MarkLayer, Range, Zoom } from '../../common/plots/figure.js';
import { histogramFigure } from '../../common/plots/histogram-figure.js';
import { MapModeMenu } from './map-mode-menu.js';
import { comparisonOf, type MapMode, projected, ratioFigure } from './map-views.js';
import { blockOf, closeUp, isClick, type PixelBlock } from './picking.js';
import { PlotCard } from './plot-card.js';
import { useHistogram } from './use-histogram.js';
import { type PlotView, usePlotView } from './use-plot-view.js';

export const MAX_OVERLAYS = 4;

export interface OverlaySource {
  source: string;
  label: string;
}

interface HistogramPlotProps {
  /** Whose histograms: `live`, `run/12`, `analysis/7`. */
  source: string;
  spec: HistogramSpec;
  /** Another source, whose histogram of the same id is overlaid. */
  reference?: string;
  /** In place of `reference`: up to `MAX_OVERLAYS` sources by name. */
  overlays?: readonly OverlaySource[];
  /** Printed with the plot and in its exports. */
  caption?: string;
  /** Names the source in exports, and among `overlays`. */
  origin?: string;
  /** Drawn over the plot; see `pixelMarks`. */
  layers?: readonly MarkLayer[];
  /** Offers a window of its own; only for the histograms of what the address shows. */
  isDetachable?: boolean;
  /** On a map, makes a click or a drag pick bins. Shift with a drag still zooms. */
  onPick?: (block: PixelBlock) => void;
  /** On a histogram of one dimension, makes a drag pick a range. */
  onPickRange?: (range: Range) => void;
}

function plotTitle(spec: HistogramSpec, mode: MapMode): string {
  const shownAs = mode === 'ratio' ? comparisonOf(spec) : `Projection on ${mode}`;
  return histogramTitle(mode === 'map' ? spec : { ...spec, title: `${shownAs}: ${spec.title}` });
}

/** The whole histogram, whatever the zoom. */
async function numbersOf(source: string, id: string, format: TableFormat, origin: string): Promise<Blob> {
  const unmerged = { xBins: Number.MAX_SAFE_INTEGER, yBins: Number.MAX_SAFE_INTEGER };
  const whole = await fetchHistogram(source, id, unmerged, new AbortController().signal);
  return new Blob([[...histogramLines([whole], format, origin)].join('')]);
}

/** A projection zooms along its own axis, and keeps the map's range across it. */
function projectionView(view: PlotView, { x, y }: HistogramSpec, onto: 'x' | 'y'): PlotView {
  const whole: Zoom = view.zoom ?? { x: [x.min, x.max], y: y && [y.min, y.max] };
  return {
    ...view,
    zoom: view.zoom && { x: view.zoom[onto] ?? view.zoom.x },
    setZoom: (zoom) => view.setZoom(zoom && { ...whole, [onto]: zoom.x }),
  };
}

/** Any declared histogram, in one or two dimensions. It fetches its own contents. */
export const HistogramPlot = memo(function HistogramPlot(props: HistogramPlotProps): ReactNode {
  const { source, spec, reference, caption, origin = source, layers, onPick, onPickRange } = props;
  const others = useMemo(
    () => props.overlays ?? (reference === undefined ? [] : [{ source: reference, label: 'Reference' }]),
    [props.overlays, reference],
  );
  const view = usePlotView();
  const [wantedMode, setMode] = useState<MapMode>('map');
  const mode = !spec.y || (wantedMode === 'ratio' && others.length === 0) ? 'map' : wantedMode;
  const { histogram, error } = useHistogram(source, spec, view, mode);
  const fetched = [
    useHistogram(others[0]?.source, spec, view, mode),
    useHistogram(others[1]?.source, spec, view, mode),
    useHistogram(others[2]?.source, spec, view, mode),
    useHistogram(others[3]?.source, spec, view, mode),
  ];
  const [first, second, third, fourth] = fetched.map((overlay) => overlay.histogram);
  const label = props.overlays ? origin : undefined;

  const figure = useMemo(() => {
    if (!histogram) return null;
    const shape = (map: HistogramView): HistogramView => (mode === 'x' || mode === 'y' ? projected(map, mode) : map);
    const overlays = [first, second, third, fourth].flatMap((other, position) =>
      other && others[position] ? [{ label: others[position].label, view: shape(other) }] : [],
    );
    if (mode === 'ratio') return overlays[0] ? ratioFigure(histogram, view.log, overlays[0]) : null;
    const plain = histogramFigure(shape(histogram), view.log, overlays, label);
    return mode === 'map' && layers ? { ...plain, layers: [...(plain.layers ?? []), ...layers] } : plain;
  }, [histogram, view.log, mode, others, first, second, third, fourth, label, layers]);

  // A zoom on the old axes could show an empty range of the new ones.
  const { setZoom } = view;
  useEffect(() => setZoom(null), [setZoom, spec.x.min, spec.x.max, spec.y?.min, spec.y?.max]);

  const pick = (area: Area): void => {
    if (!spec.y) return isClick(area) ? undefined : onPickRange?.(area.x);
    const isMerged = (name: 'x' | 'y'): boolean => {
      const [shown, declared] = [histogram?.[name], spec[name]];
      return (
        !shown ||
        !declared ||
        (shown.max - shown.min) / shown.bins > (1.5 * (declared.max - declared.min)) / declared.bins
      );
    };
    // A click on a merged bin would pick a neighbour of the pixel that was meant.
    if (isClick(area) && (isMerged('x') || isMerged('y'))) setZoom(closeUp(area, spec.x, spec.y));
    else onPick?.(blockOf(area, spec.x, spec.y));
  };
  const picks = mode === 'map' && (spec.y ? onPick : onPickRange) !== undefined;
  const hasReference = others.length > 0;
  const tools = useMemo(
    () =>
      spec.y && (
        <MapModeMenu mode={mode} hasReference={hasReference} comparison={comparisonOf(spec)} onChange={setMode} />
      ),
    [spec, mode, hasReference],
  );

  const detach = useCallback(() => detachPlot(spec.id), [spec.id]);

  const remarks = [
    caption,
    ...others.map((other, position) => fetched[position]?.error && `${other.label} lacks this histogram`),
    picks && 'Shift and drag to zoom',
  ];
  return (
    <PlotCard
      title={plotTitle(spec, mode)}
      caption={remarks.filter(Boolean).join(' · ')}
      origin={origin}
      figure={figure}
      problem={error ? `Not updated: ${error.message}` : undefined}
      view={mode === 'x' || mode === 'y' ? projectionView(view, histogram?.spec ?? spec, mode) : view}
      tools={tools}
      onDetach={props.isDetachable ? detach : undefined}
      numbers={(format) => numbersOf(source, spec.id, format, origin)}
      onPick={picks ? pick : undefined}
    />
  );
});
