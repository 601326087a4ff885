import { Store, useStore } from '../engine/store.js';

/** Where the user is. It is kept in the address, so that reloading and the back button work. */
export interface Route {
  /** null: the view that suits the engine's state. */
  view: string | null;
  /** null: the current analysis. */
  analysisId: number | null;
  referenceId: number | null;
}

function fromAddress(): Route {
  const fields = new URLSearchParams(location.hash.slice(1));
  const idIn = (name: string): number | null => Number(fields.get(name)) || null;
  return { view: fields.get('view'), analysisId: idIn('analysisId'), referenceId: idIn('referenceId') };
}

const route = new Store(fromAddress());
addEventListener('hashchange', () => route.update(fromAddress()));

export function useRoute(): Route {
  return useStore(route, (state) => state);
}

export function hrefTo(change: Partial<Route>): string {
  const fields = Object.entries({ ...route.state, ...change }).filter(([, value]) => value !== null);
  return `#${new URLSearchParams(fields.map(([name, value]) => [name, String(value)]))}`;
}

export function navigate(change: Partial<Route>): void {
  location.hash = hrefTo(change);
  route.update(change);
}
