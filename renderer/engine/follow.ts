import type { ControlSnapshot } from '../../common/runs/run-control.js';
import { api, queryClient, socket } from './api.js';
import { type Analysis, isRunning, live, type LossCause } from './live.js';
import { token } from './token.js';
import { extendTrend } from '../../common/runs/rate-trend.js';

const RESUBSCRIBE_MS = 2000;
/** The engine reports four times a second. A pulled cable or a frozen engine closes no socket, but falls silent. */
const SILENCE_LIMIT_S = 4;

function receiveAnalysis(current: Analysis | null): void {
  const before = live.state;
  let analysisTrend = current?.id === before.current?.id ? before.analysisTrend : [];
  if (current && isRunning(current)) {
    analysisTrend = extendTrend(analysisTrend, current.snapshot, current.snapshot.phase === 'tracking');
  }
  live.update({ current, analysisTrend });
}

function receiveControl(control: ControlSnapshot): void {
  const before = live.state;
  let runTrend = control.run?.number === before.control?.run?.number ? before.runTrend : [];
  if (control.state === 'running' && control.acquisition) runTrend = extendTrend(runTrend, control.acquisition, true);
  live.update({ connection: 'connected', lossCause: null, control, runTrend, staleForS: null });
  if (before.connection === 'connected') return;
  if (before.connection === 'lost') void queryClient.invalidateQueries();
  // If the connection is lost again meanwhile, the next one does this anew.
  introduce().catch(() => {});
}

async function introduce(): Promise<void> {
  const [{ id }, { role }] = await Promise.all([api.control.client.query(), api.engine.info.query()]);
  live.update({ clientId: id, isWatcher: role === 'watcher' });
}

/** Follows the engine for as long as the page lives, rejoining after every loss. */
export function followEngine(): void {
  let freshAtMs = performance.now();
  const ageS = (): number => Math.floor((performance.now() - freshAtMs) / 1000);

  let isRefused = false;
  const causeNow = (): LossCause =>
    isRefused ? 'new-token' : socket.connectionState.get().state === 'pending' ? 'silent' : 'unreachable';
  const lose = (): void => {
    const { control, staleForS, lossCause } = live.state;
    const isNews = control !== null && (staleForS !== ageS() || lossCause !== causeNow());
    if (isNews) live.update({ connection: 'lost', lossCause: causeNow(), staleForS: ageS() });
  };
  const refuse = (): void => {
    isRefused = true;
    // A console that has been in use stays on screen, with all that was typed into it.
    if (live.state.control === null) live.update({ connection: 'refused' });
    else lose();
    void socket.close();
  };
  const retrying = (subscribe: () => void) => (error: { data?: { code: string } | null }) => {
    if (error.data?.code === 'UNAUTHORIZED') return refuse();
    lose();
    setTimeout(subscribe, RESUBSCRIBE_MS);
  };
  const watchAnalysis = (): void =>
    void api.analysis.watch.subscribe(undefined, { onData: receiveAnalysis, onError: retrying(watchAnalysis) });
  const watchControl = (): void =>
    void api.control.watch.subscribe(undefined, {
      onData: (control) => {
        freshAtMs = performance.now();
        receiveControl(control);
      },
      onConnectionStateChange: ({ state }) => state !== 'pending' && lose(),
      onError: retrying(watchControl),
    });

  if (token === '') return refuse();
  watchAnalysis();
  watchControl();
  setInterval(() => (live.state.connection === 'lost' || ageS() >= SILENCE_LIMIT_S) && lose(), 500);
}
