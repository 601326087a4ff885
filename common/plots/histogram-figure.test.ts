import { expect, it } from 'vitest';
import { histogramLines } from '../histograms/histogram-export.js';
import type { HistogramView } from '../histograms/histogram-wire.js';
import type { Axis } from '../histograms/histogram.js';
import { fitGaussianCore } from '../histograms/gaussian-core.js';
import { figureToSvg } from './figure-svg.js';
import { histogramFigure } from './histogram-figure.js';

const axis = (bins: number): Axis => ({ title: 'x', unit: 'um', bins, min: 0, max: 4 });

function viewOf(bins: number[], more: Partial<HistogramView> = {}): HistogramView {
  const x = more.x ?? axis(bins.length);
  return {
    spec: { id: 'h', kind: 'h', title: 'H', group: 'G', x, y: more.y },
    x,
    bins: Float64Array.from(bins),
    lastBinCoverage: [1, 1],
    entries: bins.reduce((sum, count) => sum + count, 0),
    moments: null,
    core: null,
    ...more,
  };
}

it('keeps a bin without tracks apart from one with no efficiency', () => {
  const view = viewOf([0, 0, 1, 4], { x: axis(2), y: axis(2), denominator: Float64Array.of(0, 3, 2, 4) });
  const figure = histogramFigure(view, false);
  expect([...figure.map!.values]).toEqual([NaN, 0, 50, 100]);
  expect(figure.readOut(1, 1)).toContain('no data');
  expect(figure.readOut(3, 1)).toContain('0.00 % (0 / 3)');
  expect(figure.readOut(1, 3)).toContain('50.00 % (1 / 2)');
});

it('marks the bins of an efficiency curve that nothing probed, and keeps 0 % clear of the frame', () => {
  const view = viewOf([0, 0, 0, 4], { denominator: Float64Array.of(0, 0, 2, 4) });
  const neverMatched = viewOf([0, 0], { denominator: Float64Array.of(0, 3) });
  const figure = histogramFigure(view, false, [{ label: 'Run 2', view: neverMatched }]);
  expect(figure.curves.map(({ y }) => y)).toEqual([
    [null, null, 0, 100, 100],
    [null, 0, 0],
  ]);
  expect(figure.layers).toMatchObject([{ marks: [{ x: [0, 2] }] }]);
  expect(figure.y.range[0]).toBeLessThan(0);
  expect(figureToSvg(figure, '', '')).toContain('Grey: no data');
});

it('exports no efficiency for a bin that nothing probed', () => {
  const view = viewOf([0, 0, 1, 4], { denominator: Float64Array.of(0, 3, 2, 4) });
  const textAs = (format: 'csv' | 'json'): string => [...histogramLines([view], format, 'Run 1')].join('');
  const lastCells = textAs('csv')
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(',').at(-1));
  expect(lastCells).toEqual(['efficiency_percent', '', '0', '50', '100']);
  expect(JSON.parse(textAs('json'))).toMatchObject([{ efficiency_percent: [null, 0, 50, 100] }]);
});

it('scales a reference of another binning to the same area', () => {
  const { curves } = histogramFigure(viewOf([5, 5, 5, 5]), false, [{ label: 'Run 2', view: viewOf([100, 100]) }]);
  expect(curves[1].y).toEqual([5, 5, 5]);
});

it('keeps single entries in sight on a log scale', () => {
  expect(histogramFigure(viewOf([0, 1, 300, 0]), true).y.range).toEqual([0.1, 1000]);
});

it('exports markup in a title as text', () => {
  const svg = figureToSvg(histogramFigure(viewOf([1, 2]), false), '<script>a</script>', 'b & c');
  expect(svg).not.toContain('<script');
  expect(svg).toContain('b &#38; c');
  expect(svg).toContain('x [µm]');
});

it.each([
  ['a Gaussian', (pull: number) => 1000 * Math.exp(-0.5 * pull ** 2), true],
  ['a Gaussian on a background', (pull: number) => 400 + 1000 * Math.exp(-0.5 * pull ** 2), true],
  ['a box', (pull: number) => (Math.abs(pull) < 2 ? 1000 : 0), false],
])('shows a fit only where it describes the peak: %s', (_, heightAt, isShown) => {
  const bins = Array.from({ length: 200 }, (_, bin) => Math.round(heightAt((bin - 99.5) / 10)));
  const core = fitGaussianCore(axis(200), bins);
  expect(core).not.toBeNull();
  const { curves, facts, x } = histogramFigure(viewOf(bins, { core }), false);
  expect(curves).toHaveLength(isShown ? 2 : 1);
  expect(facts.at(-1)?.label).toBe(isShown ? 'Fit σ' : 'RMS');
  expect(x.title.includes('not Gaussian')).toBe(!isShown);
});
