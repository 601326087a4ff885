import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useIsConnected } from './live.js';

/** A query that is asked again every `periodMs` while there is a connection. The last answer stays while a new key loads. */
export function usePolled<Data>(
  key: unknown[],
  read: () => Promise<Data>,
  periodMs: number | false,
): UseQueryResult<Data> {
  return useQuery({
    queryKey: key,
    queryFn: read,
    enabled: useIsConnected(),
    refetchInterval: periodMs,
    placeholderData: (previous) => previous,
    gcTime: 0,
  });
}
