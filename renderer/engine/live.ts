import type { AnalysisRequest, AnalysisSnapshot } from '../../common/analysis.js';
import { api, queryClient, socket } from './api.js';
import { Store, useStore } from './store.js';
import { token } from './token.js';
import { extendTrend, type TrendSample } from './trend.js';

export interface Analysis {
  id: number;
  request: AnalysisRequest;
  snapshot: AnalysisSnapshot;
}

export interface LiveState {
  connection: 'connecting' | 'connected' | 'lost' | 'refused';
  /** The running analysis, else the last that the engine ran. */
  current: Analysis | null;
  trend: readonly TrendSample[];
  /** Age of the values, once they can no longer pass for live ones. */
  staleForS: number | null;
}

/** Tracking reports five times a second; a step of reading or aligning may take several seconds. */
const STALE_AFTER_S = { tracking: 4, otherwise: 20 };
const RESUBSCRIBE_MS = 2000;
const HEARTBEAT_MS = 1000;
const SILENCE_LIMIT_MS = 4000;

export const live = new Store<LiveState>({ connection: 'connecting', current: null, trend: [], staleForS: null });

export function useLive<Part>(select: (state: LiveState) => Part): Part {
  return useStore(live, select);
}

export function isRunning(analysis: Analysis | null): boolean {
  return analysis !== null && ['reading', 'aligning', 'tracking'].includes(analysis.snapshot.phase);
}

/** The name under which the engine serves an analysis's histograms. */
export function sourceOf(analysisId: number): string {
  return `analysis/${analysisId}`;
}

/** Whether a source's histograms are still filling. */
export function useIsFilling(source: string | undefined): boolean {
  return useLive(({ current }) => current !== null && isRunning(current) && sourceOf(current.id) === source);
}

/** Follows the engine for as long as the page lives, rejoining after every loss. */
export function followEngine(): void {
  let freshAtMs = performance.now();

  const refuse = (): void => {
    live.update({ connection: 'refused' });
    void socket.close();
  };
  const checkAge = (): void => {
    const { connection, current, staleForS } = live.state;
    const ageS = Math.floor((performance.now() - freshAtMs) / 1000);
    const limitS = STALE_AFTER_S[current?.snapshot.phase === 'tracking' ? 'tracking' : 'otherwise'];
    const shownAgeS = connection === 'lost' || (isRunning(current) && ageS >= limitS) ? ageS : null;
    if (shownAgeS !== staleForS) live.update({ staleForS: shownAgeS });
  };
  const lose = (): void => {
    if (live.state.connection !== 'connected') return;
    live.update({ connection: 'lost' });
    checkAge();
  };
  const receive = (current: Analysis | null): void => {
    const before = live.state;
    const trend = current?.id === before.current?.id ? before.trend : [];
    freshAtMs = performance.now();
    live.update({
      connection: 'connected',
      current,
      trend: current && isRunning(current) ? extendTrend(trend, current.snapshot) : trend,
      staleForS: null,
    });
    if (before.connection === 'lost') void queryClient.invalidateQueries();
  };
  const subscribe = (): void => {
    api.analysis.watch.subscribe(undefined, {
      onData: receive,
      onConnectionStateChange: ({ state }) => state !== 'pending' && lose(),
      onError: (error) => {
        if (error.data?.code === 'UNAUTHORIZED') return refuse();
        lose();
        setTimeout(subscribe, RESUBSCRIBE_MS);
      },
    });
  };
  // A pulled cable or a frozen engine closes no socket, and an idle engine reports nothing: so ask.
  const heartbeat = async (): Promise<void> => {
    const silence = setTimeout(lose, SILENCE_LIMIT_MS);
    const hasAnswered = await api.engine.info.query().then(Boolean, () => false);
    clearTimeout(silence);
    const { connection, current } = live.state;
    if (connection === 'refused') return;
    if (hasAnswered && connection !== 'connecting' && !isRunning(current)) receive(current);
    setTimeout(() => void heartbeat(), HEARTBEAT_MS);
  };

  if (token === '') return refuse();
  subscribe();
  void heartbeat();
  setInterval(checkAge, 500);
}
