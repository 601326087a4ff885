import type { HistogramView } from '../histograms/histogram-wire.js';
import { type Curve, type Figure, rangeAbove } from './figure.js';
import { histogramFigure } from './histogram-figure.js';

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
  const figure = histogramFigure({ ...first, core: null }, log, overlays, layers[0].label);
  const further = others.flatMap((view, position): Curve[] => {
    if (!view?.entries) return [];
    const [curve] = histogramFigure(view, log, [], layers[position + 1].label).curves;
    return [{ ...curve, colour: COLOURS[position], filled: false }];
  });
  const curves = [...figure.curves, ...further];
  return {
    ...figure,
    curves,
    y: {
      ...figure.y,
      range: rangeAbove(
        curves.flatMap(({ y }) => y),
        log,
      ),
    },
  };
}
