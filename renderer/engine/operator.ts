import { Store, useStore } from './store.js';

const STORAGE_KEY = 'beamdesk-operator';

/** Who sits at this window: the author of its commands, notes and acknowledgements. */
export const operator = new Store({ name: localStorage.getItem(STORAGE_KEY) ?? 'Shifter' });
operator.subscribe(() => localStorage.setItem(STORAGE_KEY, operator.state.name));

/** A window that has never been given a name takes that of whoever the shift was last handed to. */
export function isUnnamed(): boolean {
  return localStorage.getItem(STORAGE_KEY) === null;
}

export function useOperatorName(): string {
  return useStore(operator, ({ name }) => name);
}
