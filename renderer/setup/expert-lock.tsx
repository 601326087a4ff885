import { TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { Lock, LockOpen } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ExpertLockState } from '../../common/setup/editing.js';
import { ActionButton } from '../components/action-button.js';
import { lengthProblem, MAX_REASON_CHARACTERS } from '../components/length-problem.js';
import { useAction } from '../engine/action.js';
import { api, queryClient } from '../engine/api.js';
import { useIsConnected } from '../engine/live.js';
import { useOperatorName } from '../engine/operator.js';
import { formatDateTime } from '../format.js';
import { Dialog } from './dialog.js';

const POLL_MS = 3000;
const queryKey = ['expert-lock'];

/** Why expert settings cannot be changed; undefined if they can. The button keeps it up to date. */
export function useExpertLockReason(polls = false): string | undefined {
  const isConnected = useIsConnected();
  const { data } = useQuery({
    queryKey,
    queryFn: () => api.expert.state.query(),
    refetchInterval: polls && isConnected && POLL_MS,
    staleTime: polls ? 0 : Infinity,
  });
  return data?.isLocked ? `${data.by} locked the expert settings at ${formatDateTime(data.atMs ?? 0)}.` : undefined;
}

export function ExpertLockButton(): ReactNode {
  const [lockReason, author] = [useExpertLockReason(true), useOperatorName()];
  const [reason, setReason] = useState<string | null>(null);
  const onSuccess = (state: ExpertLockState): void => {
    queryClient.setQueryData(queryKey, state);
    setReason(null);
  };
  const lock = useAction('Lock', () => api.expert.lock.mutate({ author }), { onSuccess });
  const unlock = useAction('Unlock', (why: string) => api.expert.unlock.mutate({ reason: why, author }), { onSuccess });
  const Icon = lockReason ? Lock : LockOpen;
  return (
    <>
      <ActionButton
        size="xs"
        variant="default"
        leftSection={<Icon size="0.9rem" aria-hidden />}
        title={lockReason ?? 'Until they are unlocked, the engine refuses to change them'}
        onClick={() => (lockReason ? setReason('') : lock.run())}
      >
        {lockReason ? 'Unlock expert settings' : 'Lock expert settings'}
      </ActionButton>
      {reason !== null && (
        <Dialog
          title="Unlock the expert settings?"
          confirm="Unlock"
          isReady={reason.trim() !== ''}
          onConfirm={() => unlock.run(reason)}
          onClose={() => setReason(null)}
        >
          <p>
            {lockReason} The log will say that {author} unlocked them, and why.
          </p>
          <TextInput
            label="Reason"
            data-autofocus
            error={lengthProblem(reason, MAX_REASON_CHARACTERS)}
            value={reason}
            onChange={(event) => setReason(event.target.value)}
          />
        </Dialog>
      )}
    </>
  );
}
