import { useEffect, useState } from 'react';
import { useAction } from '../engine/action.js';
import { isRunning, sourceOf, useLive } from '../engine/live.js';
import { navigate } from '../engine/route.js';

export interface Starter {
  start: () => void;
  canStart: boolean;
  isStarting: boolean;
  /** The engine's message, if it refused the request or could not read its input. */
  problem: string | undefined;
}

/** Starts an analysis, and opens the overview once the input has proved readable. Until then errors belong to the form. */
export function useStart(request: () => Promise<{ id: number }>): Starter {
  const [data, setData] = useState<{ id: number }>();
  const { run, isPending, problem } = useAction('Start', request, {
    onSuccess: setData,
    showsProblem: true,
  });
  const canStart = useLive(({ connection, current }) => connection === 'connected' && !isRunning(current));
  const phase = useLive(({ current }) => (current && current.id === data?.id ? current.snapshot.phase : null));
  const failure = useLive(({ current }) => (current?.id === data?.id ? current?.snapshot.error?.message : undefined));

  const source = data ? sourceOf(data.id) : null;

  useEffect(() => {
    if (phase !== null && phase !== 'reading' && phase !== 'failed') navigate({ view: 'overview', source });
  }, [phase, source]);

  return {
    start: () => run(),
    canStart,
    isStarting: isPending || phase === 'reading',
    problem: problem ?? (isPending ? undefined : failure),
  };
}
