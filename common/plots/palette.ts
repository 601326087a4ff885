export interface Palette {
  background: string;
  text: string;
  grid: string;
  frame: string;
  /** After Okabe and Ito, so that they stay apart under colour blindness. */
  curves: readonly string[];
}

export const FONT_FAMILY = '"Inter Variable", system-ui, sans-serif';

export const PALETTES: Record<'dark' | 'light', Palette> = {
  dark: {
    background: '#171c24',
    text: '#b9c2cf',
    grid: '#262d39',
    frame: '#465162',
    curves: ['#56b4e9', '#f0a830', '#c9d1dc', '#2fc59b', '#e08fbf', '#f0e442'],
  },
  light: {
    background: '#ffffff',
    text: '#3b4554',
    grid: '#e9edf2',
    frame: '#a5afbd',
    curves: ['#0072b2', '#d55e00', '#3b4554', '#008a63', '#b5558c', '#8f7a00'],
  },
};

export function curveColour(palette: Palette, index: number): string {
  return palette.curves[index % palette.curves.length];
}

export const MARK_COLOURS = { strong: '#ff5a1f', changed: '#ff4fd8', quiet: '#8892a0' } as const;

/** Of a map's bins without data, where the scale's dark end is a finding. */
export const EMPTY_BIN_COLOUR = '#96999e';

/** Viridis: even in lightness and safe under colour blindness. Neither end looks like an empty bin. */
export const MAP_COLOURS = [
  '#440154',
  '#472d7b',
  '#3b528b',
  '#2c728e',
  '#21918c',
  '#28ae80',
  '#5ec962',
  '#addc30',
  '#fde725',
] as const;
