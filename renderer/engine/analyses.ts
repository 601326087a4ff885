import { skipToken, useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { HistogramSpec } from '../../common/histogram.js';
import { useRoute } from '../frame/route.js';
import { api, type ApiOutputs } from './api.js';
import { type Analysis, isRunning, sourceOf, useIsFilling, useLive } from './live.js';
import type { TrendSample } from './trend.js';

export type AnalysisListing = ApiOutputs['analysis']['list'][number];

/** The analysis that the views show: the current one, unless the user opened a stored one. */
export interface ShownAnalysis extends Analysis {
  isCurrent: boolean;
  source: string;
  /** The source to overlay. */
  reference: string | undefined;
  /** Declarations of the histograms that can be shown. */
  specs: readonly HistogramSpec[];
  trend: readonly TrendSample[];
}

const NONE = [] as const;
const SPECS_POLL_MS = 1000;

export function useAnalysisList(): UseQueryResult<AnalysisListing[]> {
  const revision = useLive(({ current }) => `${current?.id}/${isRunning(current)}`);
  return useQuery({
    queryKey: ['analyses', revision],
    queryFn: () => api.analysis.list.query(),
    placeholderData: (previous) => previous,
    gcTime: 0,
  });
}

const withoutHidden = (specs: HistogramSpec[]): HistogramSpec[] => specs.filter((spec) => !spec.hidden);

function useSpecs(analysis: Analysis | null): readonly HistogramSpec[] {
  const id = analysis?.id;
  const isFilling = useIsFilling(id === undefined ? undefined : sourceOf(id));
  const { data } = useQuery({
    // Axes may change with each pass.
    queryKey: ['specs', id, analysis?.snapshot.pass, analysis?.snapshot.phase],
    queryFn: id === undefined ? skipToken : () => api.analysis.histograms.query({ id }),
    select: withoutHidden,
    placeholderData: (previous, query) => (query?.queryKey[1] === id ? previous : undefined),
    refetchInterval: ({ state }) => isFilling && !state.data?.length && SPECS_POLL_MS,
  });
  return data ?? NONE;
}

export function useShownAnalysis(): { shown: ShownAnalysis | null; isLoading: boolean; error: Error | null } {
  const { analysisId, referenceId } = useRoute();
  const isCurrent = useLive(({ current }) => analysisId === null || analysisId === current?.id);
  const current = useLive((state) => (isCurrent ? state.current : null));
  const trend = useLive((state) => (isCurrent ? state.trend : NONE));
  const stored = useQuery({
    queryKey: ['analysis', isCurrent ? null : analysisId],
    queryFn: isCurrent || analysisId === null ? skipToken : () => api.analysis.get.query({ id: analysisId }),
  });
  const analysis = isCurrent ? current : (stored.data ?? null);
  const specs = useSpecs(analysis);
  const reference = referenceId === null || referenceId === analysis?.id ? undefined : sourceOf(referenceId);
  return {
    shown: analysis && { ...analysis, isCurrent, source: sourceOf(analysis.id), reference, specs, trend },
    isLoading: stored.isLoading,
    error: stored.error,
  };
}
