import { Store, useStore } from './store.js';

const NAME_KEY = 'beamdesk-operator';
const HAND_OVER_KEY = 'beamdesk-hand-over-seen';

interface Operator {
  name: string;
  /** Somebody has typed the name, or a hand-over has given it. */
  isNamed: boolean;
  /** The engine's time of the last hand-over that the name has been checked against. */
  handOverAtMs: number;
}

function stored(): Operator {
  const name = localStorage.getItem(NAME_KEY);
  return { name: name ?? 'Shifter', isNamed: name !== null, handOverAtMs: Number(localStorage.getItem(HAND_OVER_KEY)) };
}

/** Who sits at this browser: the author of the commands, notes and acknowledgements of all its tabs. */
export const operator = new Store(stored());
addEventListener('storage', ({ key }) => (key === NAME_KEY || key === HAND_OVER_KEY) && operator.update(stored()));

export function setOperator(name: string, handOverAtMs: number): void {
  localStorage.setItem(NAME_KEY, name);
  localStorage.setItem(HAND_OVER_KEY, String(handOverAtMs));
  operator.update(stored());
}

export function useOperatorName(): string {
  return useStore(operator, ({ name }) => name);
}
