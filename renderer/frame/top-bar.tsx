import { Button, Progress } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { Square } from 'lucide-react';
import type { ReactNode } from 'react';
import { alarmsOf, backendName, PHASES, type Tone } from '../components/vocabulary.js';
import { api } from '../engine/api.js';
import { isRunning, type LiveState, useLive } from '../engine/live.js';
import { formatCount, formatDuration, formatRate, NO_VALUE } from '../format.js';
import { overloadOf } from './overload.js';
import { hrefTo } from './route.js';

function Reading({ label, tone, children }: { label: string; tone?: Tone; children: string }): ReactNode {
  return (
    <div className="reading" data-tone={tone}>
      <span title={label}>{label}</span>
      <b>{children}</b>
    </div>
  );
}

function stateOf({ connection, current, staleForS }: LiveState): { word: string; tone: Tone } {
  if (connection === 'lost') return { word: 'Offline', tone: 'error' };
  if (connection === 'connecting') return { word: 'Connecting', tone: 'neutral' };
  if (staleForS !== null) return { word: 'No update', tone: 'warning' };
  return current ? PHASES[current.snapshot.phase] : { word: 'Idle', tone: 'neutral' };
}

/** The line under the bar. It is always there, so that an alarm moves nothing. */
function alarmLine({ connection, current, staleForS }: LiveState, stopError: Error | null): [Tone, string] {
  const age = `Everything shown is ${staleForS ?? 0} s old.`;
  if (connection === 'lost') return ['error', `Connection to the engine lost. ${age} Rejoining…`];
  if (connection === 'connecting') return ['neutral', 'Waiting for the engine…'];
  if (stopError) return ['error', `Stop failed: ${stopError.message}`];
  if (staleForS !== null) return ['warning', `The analysis is not reporting. ${age}`];
  if (current?.snapshot.error) return ['error', `Analysis failed: ${current.snapshot.error.message}`];
  const [worst, ...others] = current ? alarmsOf(current.snapshot) : [];
  const overload = current?.snapshot.trigger && isRunning(current) && overloadOf(current.snapshot.trigger);
  if (overload && worst?.severity !== 'error') return ['warning', worst ? `${overload} ${worst.what}` : overload];
  if (worst) return [worst.severity, others.length > 0 ? `${worst.what} (and ${others.length} more)` : worst.what];
  if (current?.snapshot.alignment?.status === 'failed') return ['warning', 'Alignment failed: constants unchanged'];
  return ['neutral', 'No alarms'];
}

/** Always the engine's present state, whichever analysis the views show. */
export function TopBar(): ReactNode {
  const state = useLive((whole) => whole);
  const { current, trend, connection, staleForS } = state;
  const stop = useMutation({ mutationFn: (id: number) => api.analysis.stop.mutate({ id }) });
  const running = isRunning(current);
  const snapshot = current?.snapshot;
  const trigger = snapshot?.trigger;
  const { word, tone } = stateOf(state);
  const [alarmTone, alarm] = alarmLine(state, running && stop.variables === current?.id ? stop.error : null);
  const percent = Math.floor(100 * (snapshot?.progress ?? 0));

  return (
    <header className="top-bar" data-stale={staleForS !== null}>
      <div className="top-bar-readings">
        <div className="state" data-tone={tone}>
          <b role="status" aria-label="State">
            {word}
          </b>
          <span data-mode={snapshot?.mode}>{snapshot?.mode ?? 'NO SOURCE'}</span>
        </div>
        <div className="reading">
          <span>{current ? `Analysis ${current.id}${running ? ` · ${percent} %` : ''}` : 'No analysis'}</span>
          <b>{snapshot ? formatDuration(snapshot.elapsedS) : NO_VALUE}</b>
          <Progress.Root size="xs">
            <Progress.Section value={percent} aria-label="Progress" color={running ? undefined : 'gray'} />
          </Progress.Root>
        </div>
        <Reading label="Tracks">{snapshot?.summary ? formatCount(snapshot.summary.tracks) : NO_VALUE}</Reading>
        <Reading label="Track rate, analysed">{formatRate(running ? (trend.at(-1)?.tracksHz ?? null) : null)}</Reading>
        <Reading label="Deadline misses" tone={trigger?.deadlineMisses ? 'warning' : undefined}>
          {trigger ? formatCount(trigger.deadlineMisses) : NO_VALUE}
        </Reading>
        <Reading label={trigger?.backend.adapter ?? 'Back end'}>
          {trigger ? backendName(trigger.backend) : NO_VALUE}
        </Reading>
        <Button
          color="red.9"
          size="lg"
          leftSection={<Square size="1rem" fill="currentColor" />}
          disabled={!running || connection !== 'connected'}
          loading={stop.isPending}
          onClick={() => current && stop.mutate(current.id)}
        >
          Stop
        </Button>
      </div>
      <a
        className="alarm-line"
        data-tone={alarmTone}
        href={hrefTo({ view: 'overview', analysisId: null })}
        title={alarm}
      >
        {alarm}
      </a>
    </header>
  );
}
