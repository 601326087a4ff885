import type { ButtonProps } from '@mantine/core';
import type { ReactNode } from 'react';
import { sentences } from '../../common/text/errors.js';
import { buttonFor, COMMANDS, preflightProblems, type RunCommand } from '../../common/runs/run-control.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { ask, type Question } from '../engine/dialogue.js';
import { live, useControl, useIsConnected } from '../engine/live.js';
import { ActionButton } from './action-button.js';

/** What a slip of the hand would cost too much. */
function questionBefore(command: RunCommand): Question | undefined {
  const { state, mode, run, preflight, procedure } = live.state.control!;
  if (command === 'ramp-down' && state === 'running') {
    const text = `This ends run ${run?.number}, then ramps every supply to zero.`;
    return { title: 'Ramp down during a run?', text, confirm: 'Stop and ramp down' };
  }
  // Configured devices may still be off, or have tripped.
  const problems = state === 'configured' ? preflightProblems(preflight) : [];
  const isScanHeld = procedure?.kind === 'scan' && procedure.status !== 'running';
  const ofScan = isScanHeld
    ? [
        `Scan ${procedure.id} is ${procedure.status}, so the settings are still those of its point. Abort it to get the earlier ones back.`,
      ]
    : [];
  if (command === 'take-data' && mode === 'LIVE' && (state !== 'configured' || problems.length > 0)) {
    const text = sentences(
      ...problems,
      ...ofScan,
      'This configures the devices, ramps the supplies to the working point and starts a run.',
    );
    return { title: 'Switch the detector on?', text, confirm: 'Ramp up and start' };
  }
  if (isScanHeld && COMMANDS[command].to === 'running') {
    return { title: "Start a run with the scan's settings?", text: ofScan[0], confirm: 'Start the run' };
  }
  return undefined;
}

/** A command of the state table. When it is not allowed, its tooltip says why. */
export function CommandButton({
  command,
  label: ownLabel,
  ...looks
}: { command: RunCommand; label?: string } & ButtonProps): ReactNode {
  const { label, does } = COMMANDS[command];
  const reason = useControl((snapshot) => buttonFor(command, snapshot, null).reason);
  const isConnected = useIsConnected();
  const action = useAction(label, (_: void, force) => api.control.command.mutate({ command, force }));
  const press = async (): Promise<void> => {
    const question = questionBefore(command);
    if (!question || (await ask(question))) action.run();
  };
  return (
    <ActionButton
      {...looks}
      title={reason ?? does}
      disabled={reason !== null || !isConnected}
      onClick={() => void press()}
    >
      {ownLabel ?? label}
    </ActionButton>
  );
}
