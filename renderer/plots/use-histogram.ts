import { useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import type { HistogramView } from '../../common/histograms/histogram-wire.js';
import type { HistogramSpec } from '../../common/histograms/histogram.js';
import { fetchHistogram, type HistogramWindow } from '../engine/api.js';
import { useIsFilling, useLive } from '../engine/live.js';
import type { Size } from './figure-chart.js';
import type { Zoom } from '../../common/plots/figure.js';
import type { MapMode } from './map-views.js';
import type { PlotView } from './use-plot-view.js';

const REFRESH_MS = 200;
const PIXELS_PER_BIN = 3;
/** Sizes are rounded to this, so that resizing a window does not ask for every width on the way. */
const BIN_COUNT_STEP = 16;

function windowFor(spec: HistogramSpec, size: Size, zoom: Zoom | null, mode: MapMode): HistogramWindow {
  // The figure chooses a residual's bins itself, from the finest.
  if (spec.pitch && !zoom) return { xBins: spec.x.bins };
  const binsIn = (pixels: number): number =>
    BIN_COUNT_STEP * Math.min(64, Math.ceil(pixels / PIXELS_PER_BIN / BIN_COUNT_STEP));
  return {
    xBins: mode === 'y' ? 1 : binsIn(size.width),
    yBins: spec.y && (mode === 'x' ? 1 : binsIn(mode === 'y' ? size.width : size.height)),
    xMin: zoom?.x[0],
    xMax: zoom?.x[1],
    yMin: zoom?.y?.[0],
    yMax: zoom?.y?.[1],
  };
}

/** A histogram at the plot's size and zoom. Fetched only while the plot is on screen, one request at a time. */
export function useHistogram(
  source: string | undefined,
  spec: HistogramSpec,
  { size, zoom, isVisible }: PlotView,
  mode: MapMode = 'map',
): { histogram: HistogramView | undefined; error: Error | null } {
  const isFilling = useIsFilling(source);
  const isConnected = useLive(({ connection }) => connection === 'connected');
  const wanted = size && windowFor(spec, size, zoom, mode);
  const enabled = source !== undefined && wanted !== null && isVisible && isConnected;
  const { data, error, refetch } = useQuery({
    // `isFilling` in the key fetches the final contents once the source ends.
    queryKey: ['histogram', source, spec.id, mode, wanted, isFilling],
    queryFn: ({ signal }) => fetchHistogram(source!, spec.id, wanted!, signal),
    enabled,
    staleTime: isFilling ? 0 : Infinity,
    placeholderData: (previous, query) =>
      query?.queryKey[1] === source && query?.queryKey[2] === spec.id && query.queryKey[3] === mode
        ? previous
        : undefined,
    structuralSharing: false,
    gcTime: 0,
  });
  // A query's own interval starts anew with each answer, and so falls behind. After a slow answer, one beat is made up.
  useEffect(() => {
    if (!enabled || !isFilling) return undefined;
    let [isAsking, isOverdue] = [false, false];
    const refresh = async (): Promise<void> => {
      isOverdue = isAsking;
      if (isAsking || document.hidden) return;
      isAsking = true;
      await refetch({ cancelRefetch: false });
      isAsking = false;
      if (isOverdue) await refresh();
    };
    const timer = setInterval(() => void refresh(), REFRESH_MS);
    return () => {
      clearInterval(timer);
      isOverdue = false;
    };
  }, [enabled, isFilling, refetch]);
  return { histogram: data, error };
}
