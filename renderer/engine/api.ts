import { QueryClient } from '@tanstack/react-query';
import { createTRPCClient, createWSClient, wsLink } from '@trpc/client';
import type { inferRouterInputs, inferRouterOutputs } from '@trpc/server';
import { decodeHistogramView, type HistogramView } from '../../common/histograms/histogram-wire.js';
import type { AppRouter } from '../../main/api/router.js';
import { operator } from './operator.js';
import { token } from './token.js';

export type ApiInputs = inferRouterInputs<AppRouter>;
export type ApiOutputs = inferRouterOutputs<AppRouter>;

const HISTOGRAM_TIMEOUT_MS = 10_000;

export const socket = createWSClient({
  url: `${location.origin.replace(/^http/, 'ws')}/trpc`,
  connectionParams: () => ({ token, name: operator.state.name }),
  retryDelayMs: (attempt) => Math.min(2000, 250 * attempt),
  // Gives up a socket that has gone dead, so that a new one is tried.
  keepAlive: { enabled: true, intervalMs: 5000, pongTimeoutMs: 10_000 },
});

export const api = createTRPCClient<AppRouter>({ links: [wsLink({ client: socket })] });

/** The engine is often on this machine, so whether the browser thinks itself online says nothing. */
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { networkMode: 'always', retry: false, refetchOnWindowFocus: false },
    mutations: { networkMode: 'always' },
  },
});

export interface HistogramWindow {
  xBins: number;
  yBins?: number;
  xMin?: number;
  xMax?: number;
  yMin?: number;
  yMax?: number;
}

export async function fetchHistogram(
  source: string,
  id: string,
  wanted: HistogramWindow,
  signal: AbortSignal,
): Promise<HistogramView> {
  const query = new URLSearchParams({ source, id });
  for (const [key, value] of Object.entries(wanted)) if (value !== undefined) query.set(key, String(value));
  const response = await fetch(`/histogram?${query}`, {
    headers: { Authorization: `Bearer ${token}` },
    signal: AbortSignal.any([signal, AbortSignal.timeout(HISTOGRAM_TIMEOUT_MS)]),
  });
  if (!response.ok) throw new Error(await response.text());
  return decodeHistogramView(await response.arrayBuffer());
}
