import { isTRPCClientError } from '@trpc/client';
import type { AppRouter } from '../../main/api/router.js';
import { Declined } from './action.js';
import { ask } from './dialogue.js';
import { live } from './live.js';

/**
 * For scans and tunings, inside `useAction`. On a real detector it first tries without leave to switch anything on. If
 * the engine needs that leave, it asks the user, and tries again with it.
 */
export async function withPower<Output>(what: string, act: (powerUp: boolean) => Promise<Output>): Promise<Output> {
  const { mode, error, alarms } = live.state.control!;
  const hasTripped = alarms.some(({ code, clearedAtMs }) => code.endsWith('-trip') && clearedAtMs === null);
  try {
    return await act(mode === 'SIMULATION' && error === null && !hasTripped);
  } catch (refusal) {
    const reason = isTRPCClientError<AppRouter>(refusal) && refusal.data?.needsPowerUp;
    if (!reason) throw refusal;
    const text = `${reason}\n\n${what} clears any error and ramps the supplies up.`;
    if (!(await ask({ title: 'Switch the detector on?', text, confirm: 'Ramp up' }))) throw new Declined();
    return act(true);
  }
}
