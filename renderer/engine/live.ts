import type { AnalysisRequest, AnalysisSnapshot } from '../../common/review/analysis.js';
import type { ControlSnapshot } from '../../common/runs/run-control.js';
import { Store, useStore } from './store.js';
import type { CountedSample } from '../../common/runs/rate-trend.js';

export interface Analysis {
  id: number;
  request: AnalysisRequest;
  snapshot: AnalysisSnapshot;
}

/** The engine does not answer on an open connection, cannot be reached, or no longer takes this window's token. */
export type LossCause = 'silent' | 'unreachable' | 'new-token';

export interface LiveState {
  /** `refused`: this window has never been let in. */
  connection: 'connecting' | 'connected' | 'lost' | 'refused';
  /** Null unless the connection is lost. */
  lossCause: LossCause | null;
  /** Null only while connecting, when no view is drawn. */
  control: ControlSnapshot | null;
  /** This window, as `control.holder` would name it. */
  clientId: number | null;
  /** Its token only lets it look. */
  isWatcher: boolean;
  /** Of the live run, since this window has watched it. */
  runTrend: readonly CountedSample[];
  /** The running analysis, else the last that the engine ran. */
  current: Analysis | null;
  analysisTrend: readonly CountedSample[];
  /** Age of the values, once they can no longer pass for live ones. */
  staleForS: number | null;
}

export const live = new Store<LiveState>({
  connection: 'connecting',
  lossCause: null,
  control: null,
  clientId: null,
  isWatcher: false,
  runTrend: [],
  current: null,
  analysisTrend: [],
  staleForS: null,
});

export function useLive<Part>(select: (state: LiveState) => Part): Part {
  return useStore(live, select);
}

/**
 * A part of the control snapshot, which arrives four times a second. Select a primitive where one will do: the
 * component then renders only when it changes. `select` must not make a new object.
 */
export function useControl<Part>(select: (snapshot: ControlSnapshot) => Part): Part {
  return useLive(({ control }) => select(control!));
}

export function useIsConnected(): boolean {
  return useLive(({ connection }) => connection === 'connected');
}

export function useIsWatcher(): boolean {
  return useLive(({ isWatcher }) => isWatcher);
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
  return useLive(({ current, control }) => {
    if (control?.run?.isActive && (source === 'live' || source === `run/${control.run.number}`)) return true;
    return current !== null && isRunning(current) && sourceOf(current.id) === source;
  });
}
