import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { api, type ApiOutputs, queryClient } from './api.js';
import { isRunning, useLive } from './live.js';

/** Other clients tag runs too. */
const REFRESH_MS = 10_000;

/** A query of the catalogue, asked again when a run or an analysis ends. The last answer stands in meanwhile. */
export function useCatalogue<Data>(key: readonly unknown[], read: () => Promise<Data>): UseQueryResult<Data> {
  const revision = useLive(({ control, current }) =>
    [control?.run?.number, control?.run?.isActive, current?.id, isRunning(current)].join(),
  );
  return useQuery({
    queryKey: ['catalogue', ...key, revision],
    queryFn: read,
    placeholderData: (previous) => previous,
    refetchInterval: ({ state }) => state.error === null && REFRESH_MS,
    gcTime: 0,
  });
}

export function refreshCatalogue(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ['catalogue'] });
}

export type KnownQuantity = ApiOutputs['runs']['quantities'][number];

const NONE: KnownQuantity[] = [];

export function useQuantities(): KnownQuantity[] {
  return useCatalogue(['quantities'], () => api.runs.quantities.query()).data ?? NONE;
}
