import { MARKERS } from './figure-inks.js';
import type { Curve, Figure } from './figure.js';
import { curveColour, EMPTY_BIN_COLOUR, MARK_COLOURS, type Palette } from './palette.js';

export interface LegendEntry {
  label: string;
  symbol: string;
  colour: string;
}

function symbolOf({ shape, colour, dashed }: Curve): string {
  if (shape.endsWith('points')) return MARKERS[colour % MARKERS.length].symbol;
  return dashed ? '– –' : '—';
}

/** A lone curve needs no entry. */
export function legendOf({ curves, map, layers = [] }: Figure, palette: Palette): LegendEntry[] {
  return [
    ...(curves.length > 1 ? curves : [])
      .filter(({ label }) => label !== '')
      .map((curve) => ({ label: curve.label, symbol: symbolOf(curve), colour: curveColour(palette, curve.colour) })),
    ...(map?.greyLabel ? [{ label: map.greyLabel, symbol: '■', colour: EMPTY_BIN_COLOUR }] : []),
    ...layers
      .filter(({ marks }) => marks.length > 0)
      .map(({ label, tone, isShade }) => ({ label, symbol: isShade ? '■' : '□', colour: MARK_COLOURS[tone] })),
  ];
}
