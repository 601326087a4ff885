import { expect, it } from 'vitest';
import { viewOf } from '../histograms/histogram-view.js';
import type { HistogramView } from '../histograms/histogram-wire.js';
import { binCentre } from '../histograms/histogram.js';
import { type Draw, filled } from '../histograms/sampling.fixture.js';
import { sum } from '../statistics/sum.js';
import type { Curve } from './figure.js';
import { histogramFigure } from './histogram-figure.js';
import { mergedView, residualBins } from './residual-bins.js';

const PITCH = 100;
const ENTRIES = 30_000;
const x = { title: 'Residual', unit: 'µm', bins: 500, min: -420, max: 420 };

function residuals(value: (draw: Draw) => number, window = {}): HistogramView {
  const spec = { id: 'h', kind: 'h', title: 'H', group: 'G', x, gaussianCore: true, pitch: PITCH };
  return viewOf({ spec, bins: filled(x, ENTRIES, value) }, { xBins: 500, yBins: 1, ...window });
}

/** Between two planes with the same binary pixels, at 5/8 of the way. */
function comb({ uniform, gaussian }: Draw): number {
  const [start, step] = [PITCH * uniform(), 100 * gaussian()];
  const pixelAt = (way: number, shift: number): number =>
    PITCH * Math.round((start + way * step - shift) / PITCH) + shift;
  return pixelAt(5 / 8, 31) - (3 / 8) * pixelAt(0, 0) - (5 / 8) * pixelAt(1, 57);
}

const box = ({ uniform, gaussian }: Draw): number => PITCH * (uniform() - 0.5) + 3 * gaussian();
const countsOf = ({ y }: Curve): number[] => y.slice(0, -1).map(Number);
const peaksOf = (curve: Curve): number =>
  countsOf(curve).filter((count, bin, all) => count > 500 && count > all[bin - 1] && count >= all[bin + 1]).length;

it('draws a comb as one peak that holds every entry, and shows its teeth to whoever zooms', () => {
  const { curves, x: scale } = histogramFigure(residuals(comb), false);
  expect(peaksOf(curves[0])).toBe(1);
  expect(sum(countsOf(curves[0]))).toBe(ENTRIES);
  expect(scale.title).toMatch(/· bins of pitch\/[2-4]$/);
  expect(peaksOf(histogramFigure(residuals(comb, { xMin: -90, xMax: 90 }), false).curves[0])).toBeGreaterThan(5);
});

it('keeps the edges of a box sharp, and gives its RMS beside pitch/√12', () => {
  const { curves, facts, x: scale } = histogramFigure(residuals(box), false);
  const [data, ideal] = curves;
  expect(data.x[1] - data.x[0]).toBeLessThan(PITCH / 20);
  const top = countsOf(data).filter((_, bin) => Math.abs(data.x[bin]) < 20);
  expect(sum(top) / top.length / ideal.y[1]!).toBeCloseTo(1, 1);
  expect(facts.slice(2)).toEqual([
    { label: 'RMS', value: expect.stringMatching(/^(28\.9|29\.[0-2]) µm$/) },
    { label: 'Pitch/√12', value: '28.9 µm' },
  ]);
  expect(scale.title).toBe('Residual [µm]');
});

it('still fits a Gaussian, at the height of the bins that are drawn', () => {
  const { curves, facts } = histogramFigure(
    residuals(({ gaussian }) => 60 * gaussian()),
    false,
  );
  const [data, fit] = curves.map((curve) => Math.max(...countsOf(curve)));
  expect(Math.abs(fit / data - 1)).toBeLessThan(0.1);
  expect(facts.at(-1)!.label).toBe('Fit σ');
});

it('shows the peak and zero, a reference elsewhere too, and the whole window on a log scale', () => {
  const shifted = residuals((draw) => box(draw) - 120);
  expect(histogramFigure(residuals(box), false).x.range).toEqual([-100, 100]);
  expect(histogramFigure(shifted, false).x.range).toEqual([-250, 250]);
  expect(histogramFigure(residuals(box), false, [{ label: 'Run 2', view: shifted }]).x.range).toEqual([-250, 250]);
  expect(histogramFigure(residuals(box), true).x.range[1]).toBeGreaterThanOrEqual(x.max);
});

it('draws an overlay in the same bins', () => {
  const [data, overlay] = histogramFigure(residuals(comb), false, [{ label: 'Run 2', view: residuals(box) }]).curves;
  expect(overlay.x).toEqual(data.x);
});

it('times that a clock counts in steps of 8 ns are drawn without gaps', () => {
  const x = { title: 'Cluster − track', bins: 400, min: -100, max: 100 };
  // Against the mean of three planes, they lie a third of a step apart.
  const bins = filled(x, 20_000, ({ gaussian }) => 0.01 + (8 / 3) * Math.round((10 * gaussian()) / (8 / 3)));
  const spec = { id: 'time', kind: 'time', title: '', group: '', x, gaussianCore: true, isClocked: true };
  const view = viewOf({ spec, bins }, { xBins: 400, yBins: 1 });
  const chosen = residualBins(view);
  const drawn = mergedView(view, chosen);
  const core = drawn.bins.filter((_, bin) => Math.abs(binCentre(drawn.x, bin)) < 20);
  expect(Math.min(...core)).toBeGreaterThan(0);
  expect(chosen.width).toBeLessThanOrEqual(8);
  expect(chosen.range[1]).toBeLessThan(50);
});
