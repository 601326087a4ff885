import { nameAfter } from '../../common/logbook/logbook-names.js';
import { api } from './api.js';
import { tell } from './dialogue.js';
import { live } from './live.js';
import { operator, setOperator } from './operator.js';

const HAND_OVER_PERIOD_MS = 3000;

const canSign = (): boolean =>
  live.state.connection === 'connected' && live.state.clientId !== null && !live.state.isWatcher;

/** A name given by hand holds until the next hand-over. */
export async function signAs(name: string): Promise<void> {
  await api.logbook.sign.mutate({ name });
  const [last] = await api.logbook.list.query({ handOversOnly: true, limit: 1 });
  setOperator(name.trim(), last?.atMs ?? 0);
}

async function followHandOvers(): Promise<void> {
  const [last] = await api.logbook.list.query({ handOversOnly: true, limit: 1 });
  if (!last?.handedTo || last.atMs <= operator.state.handOverAtMs) return;
  const handOvers = await api.logbook.list.query({ handOversOnly: true, toMs: last.atMs });
  const { name, isNamed, handOverAtMs } = operator.state;
  const next = isNamed ? nameAfter(handOvers, name, handOverAtMs) : last.handedTo;
  setOperator(next, Math.max(last.atMs, handOverAtMs));
  if (isNamed && next !== name)
    tell({ tone: 'good', title: `${name} has handed over. This window now signs as ${next}.` });
}

/** Keeps this window's signature right when another tab changes the name, or another computer hands the shift over. */
export function followShift(): void {
  let isAsking = false;
  // If the connection is lost meanwhile, the next one brings the name along and asks anew.
  const ask = (): void => {
    if (isAsking || !canSign()) return;
    isAsking = true;
    followHandOvers()
      .catch(() => {})
      .finally(() => (isAsking = false));
  };
  let signed = { name: operator.state.name, clientId: live.state.clientId };
  const sign = (): void => {
    const [{ name }, { clientId }] = [operator.state, live.state];
    if (!canSign() || (name === signed.name && clientId === signed.clientId)) return;
    signed = { name, clientId };
    api.logbook.sign.mutate({ name }).then(ask, () => {});
  };
  operator.subscribe(sign);
  live.subscribe(sign);
  setInterval(ask, HAND_OVER_PERIOD_MS);
}
