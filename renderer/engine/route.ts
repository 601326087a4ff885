import { Store, useStore } from './store.js';

/** Where the user is. It is kept in the address, so that reloading and the back button work. */
export interface Route {
  /** null: the first view. */
  view: string | null;
  /** What the views show: `run/12` or `analysis/7`. null: the live run. */
  source: string | null;
  /** A source to overlay. */
  reference: string | null;
  /** The histogram that fills a window of its own. */
  plot: string | null;
}

function fromAddress(): Route {
  const fields = new URLSearchParams(location.hash.slice(1));
  const sourceIn = (name: string): string | null =>
    /^(run|analysis)\/[1-9]\d{0,8}$/.exec(fields.get(name) ?? '')?.[0] ?? null;
  return {
    view: fields.get('view'),
    source: sourceIn('source'),
    reference: sourceIn('reference'),
    plot: fields.get('plot'),
  };
}

const route = new Store(fromAddress());
addEventListener('hashchange', () => route.update(fromAddress()));

export function useRoute(): Route {
  return useStore(route, (state) => state);
}

export function hrefTo(change: Partial<Route>): string {
  const fields = Object.entries({ ...route.state, ...change }).filter(([, value]) => value !== null);
  return `#${fields.map(([name, value]) => `${name}=${encodeURIComponent(String(value)).replaceAll('%2F', '/')}`).join('&')}`;
}

export function navigate(change: Partial<Route>): void {
  location.hash = hrefTo(change);
  route.update(change);
}
