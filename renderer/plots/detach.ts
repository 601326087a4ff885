import { token } from '../engine/token.js';
import { hrefTo } from '../engine/route.js';

/** Without an opener the window lives on its own, so it needs the token in its address. */
export function detachPlot(id: string): void {
  const route = hrefTo({ view: null, plot: id }).slice(1);
  window.open(`/#token=${token}&${route}`, '_blank', 'popup,noopener,width=800,height=600');
}
