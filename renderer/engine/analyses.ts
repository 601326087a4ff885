import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { api, type ApiOutputs } from './api.js';
import { isRunning, useLive } from './live.js';

export type AnalysisListing = ApiOutputs['analysis']['list'][number];

export function useAnalysisList(enabled = true): UseQueryResult<AnalysisListing[]> {
  const revision = useLive(({ current }) => `${current?.id}/${isRunning(current)}`);
  return useQuery({
    queryKey: ['analyses', revision],
    queryFn: () => api.analysis.list.query(),
    enabled,
    placeholderData: (previous) => previous,
    gcTime: 0,
  });
}

export function useAnalysisListing(id: number | undefined): AnalysisListing | undefined {
  return useAnalysisList(id !== undefined).data?.find((listing) => listing.id === id);
}

/** What tells it from other analyses of the same data. */
export function settingsOf({ settings, alignment }: AnalysisListing): string {
  return [settings, alignment === 'converged' && 'aligned'].filter(Boolean).join(', ');
}
