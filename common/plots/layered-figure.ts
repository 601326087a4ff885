import type { HistogramView } from '../histograms/histogram-wire.js';
import type { Figure } from './figure.js';
import { histogramFigure, type Overlay } from './histogram-figure.js';

/** The reference has colour 2. */
const COLOURS = [1, 3, 4, 5];

/** Fits are left out, and the further layers keep their counts, since they are made of the same clusters. */
export function layeredFigure(
  layers: readonly { label: string }[],
  [first, ...others]: (HistogramView | undefined)[],
  reference: HistogramView | undefined,
  log: boolean,
): Figure | null {
  if (!first) return null;
  const overlays = reference ? [{ label: `Reference (${layers[0].label.toLowerCase()})`, view: reference }] : [];
  const further = others.flatMap((view, position): Overlay[] =>
    view ? [{ label: layers[position + 1].label, view, isUnscaled: true, colour: COLOURS[position] }] : [],
  );
  return histogramFigure({ ...first, core: null }, log, [...overlays, ...further], layers[0].label);
}
