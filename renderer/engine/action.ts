import { replaceEqualDeep, useMutation } from '@tanstack/react-query';
import { isTRPCClientError } from '@trpc/client';
import { useCallback, useRef } from 'react';
import type { AppRouter } from '../../main/api/router.js';
import { formatDateTime } from '../format.js';
import { api } from './api.js';
import { ask, dismiss, tell } from './dialogue.js';
import { ignoreRepeats } from './double-click.js';
import { live } from './live.js';

export class Declined extends Error {}

/** Tries without `force`. If another client holds control, it asks the user, and tries again with it. */
async function withControl<Output>(label: string, act: (force: boolean) => Promise<Output>): Promise<Output> {
  // A call would wait for the socket, and act at some later time that nobody expects.
  if (live.state.connection !== 'connected') throw new Error('There is no connection to the engine. Nothing was sent.');
  try {
    return await act(false);
  } catch (error) {
    if (!isTRPCClientError<AppRouter>(error) || error.data?.code !== 'CONFLICT') throw error;
    const [{ holder }, client] = await Promise.all([api.control.snapshot.query(), api.control.client.query()]);
    if (holder === null || holder.clientId === client.id || !error.message.includes('holds control')) throw error;
    const isConfirmed = await ask({
      title: `${holder.name} holds control`,
      text: `They have had it since ${formatDateTime(holder.sinceMs)}. "${label}" takes it from them, and the log will say so.`,
      confirm: 'Take over',
    });
    if (!isConfirmed) throw new Declined();
    return act(true);
  }
}

export interface Action<Input> {
  /** Does nothing while a call with the same input is under way, and only once for a double click. */
  run: (input: Input) => void;
  isPending: boolean;
  /** Why the last try failed. */
  problem: string | undefined;
}

interface ActionOptions<Input, Output> {
  onSuccess?: (output: Output, input: Input) => unknown;
  /** The caller shows `problem` beside its form; otherwise the frame shows it. */
  showsProblem?: boolean;
}

/**
 * Anything that a button asks of the engine. Pass `force` on to routes that need control:
 * `useAction('Apply', (changes: Change[], force) => api.parameters.set.mutate({ changes, force }))`.
 */
export function useAction<Input = void, Output = unknown>(
  label: string,
  act: (input: Input, force: boolean) => Promise<Output>,
  { onSuccess, showsProblem = false }: ActionOptions<Input, Output> = {},
): Action<Input> {
  const failure = `"${label}" failed.`;
  const { mutateAsync, isPending, error } = useMutation({
    mutationFn: (input: Input) => withControl(label, (force) => act(input, force)),
    onMutate: () => dismiss(({ title }) => title === failure),
    onSuccess: (output, input) => onSuccess?.(output, input),
    onError: (cause) => {
      if (!showsProblem && !(cause instanceof Declined)) tell({ tone: 'error', title: failure, text: cause.message });
    },
  });
  const underWay = useRef(new Set<{ input: Input }>());
  const run = useCallback(
    (input: Input): void => {
      ignoreRepeats();
      const calls = underWay.current;
      if ([...calls].some((other) => replaceEqualDeep(other.input, input) === other.input)) return;
      const call = { input };
      const end = (): boolean => calls.delete(call);
      calls.add(call);
      mutateAsync(input).then(end, end);
    },
    [mutateAsync],
  );
  return { run, isPending, problem: error instanceof Declined ? undefined : error?.message };
}
