import { type Figure, fractionOf, type Range, type Scale, valueAt, type Zoom } from '../../common/plots/figure.js';

export const KEYS_HELP = 'Plus and minus zoom, arrows pan, Home resets, L switches the log scale';

/** The new width as a share of the old, and the shifts along x and y as shares of it. */
const MOVES: Record<string, [width: number, x: number, y: number] | undefined> = {
  '+': [0.5, 0, 0],
  '=': [0.5, 0, 0],
  '-': [2, 0, 0],
  ArrowLeft: [1, -0.2, 0],
  ArrowRight: [1, 0.2, 0],
  ArrowDown: [1, 0, -0.2],
  ArrowUp: [1, 0, 0.2],
};
const NARROWEST_SHARE = 1e-5;

function moved(scale: Scale, present: Range, bounds: Range, factor: number, shift: number): Range {
  const whole = { ...scale, range: bounds };
  const [from, to] = present.map((value) => fractionOf(whole, value));
  const width = Math.max(NARROWEST_SHARE, (to - from) * factor);
  if (width >= 1 - 1e-9) return bounds;
  const start = Math.max(0, Math.min(1 - width, (from + to - width) / 2 + shift * width));
  return [valueAt(whole, start), valueAt(whole, start + width)];
}

/** The zoom after a key: null for the whole range, undefined if the key means nothing here. */
export function zoomAfter(key: string, figure: Figure, zoom: Zoom | null): Zoom | null | undefined {
  if (key === 'Home') return null;
  const move = MOVES[key];
  if (!move || (move[2] !== 0 && !figure.map)) return undefined;
  const [xBounds, yBounds] = [figure.bounds?.x ?? figure.x.range, figure.bounds?.y ?? figure.y.range];
  const x = moved(figure.x, zoom?.x ?? xBounds, xBounds, move[0], move[1]);
  const y = figure.map && moved(figure.y, zoom?.y ?? yBounds, yBounds, move[0], move[2]);
  return x === xBounds && (!y || y === yBounds) ? null : { x, y };
}
