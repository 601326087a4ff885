import type { HistogramView } from '../../common/histograms/histogram-wire.js';
import { fetchHistogram, type HistogramWindow } from '../engine/api.js';
import { usePolled } from '../engine/polled.js';
import type { Shown } from '../engine/shown.js';

const PERIOD_MS = 2000;

/** Those of `ids` that exist, for numbers that are worked out in the page. */
export function useSmallHistograms(
  { source, specs, isFilling, clearedAtMs }: Shown,
  ids: string[],
  size: HistogramWindow,
): Map<string, HistogramView> | undefined {
  const known = ids.filter((id) => specs.some((spec) => spec.id === id));
  const read = async (): Promise<Map<string, HistogramView>> => {
    const { signal } = new AbortController();
    return new Map(
      await Promise.all(known.map(async (id) => [id, await fetchHistogram(source, id, size, signal)] as const)),
    );
  };
  const { data, isPlaceholderData } = usePolled(
    ['small-histograms', source, known, isFilling, clearedAtMs],
    read,
    isFilling && PERIOD_MS,
  );
  return isPlaceholderData ? undefined : data;
}
