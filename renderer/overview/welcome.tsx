import type { ReactNode } from 'react';
import { STATES } from '../../common/runs/run-control.js';
import { CommandButton } from '../components/command-button.js';
import { EmptyState } from '../components/empty-state.js';
import { useControl } from '../engine/live.js';
import type { Shown } from '../engine/shown.js';
import { hrefTo } from '../engine/route.js';

/** Stands in for the overview until this engine has taken a run. */
export function Welcome({ shown: { setup, mode } }: { shown: Shown }): ReactNode {
  const state = useControl((snapshot) => snapshot.state);
  const name = useControl((snapshot) => snapshot.setup.name);
  return (
    <div className="panel">
      <EmptyState title={setup?.description || name}>
        <p>
          {mode === 'SIMULATION' && 'Every device is an emulator on this computer, so nothing can be harmed. '}
          One click configures the devices, ramps the supplies and records a run.
        </p>
        <CommandButton command="take-data" label="Start taking data" size="lg" color="teal.9" />
        <p>{STATES[state].meaning}.</p>
        <p>
          Or go <a href={hrefTo({ view: 'control' })}>step by step</a>, or{' '}
          <a href={hrefTo({ view: 'start' })}>analyse files</a>.
        </p>
      </EmptyState>
    </div>
  );
}
