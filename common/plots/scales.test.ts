import { expect, test } from 'vitest';
import { viewOf } from '../histograms/histogram-view.js';
import type { HistogramSpec } from '../histograms/histogram.js';
import type { Figure, Range } from './figure.js';
import { histogramFigure } from './histogram-figure.js';
import { tickLabel, ticksOf } from './ticks.js';

function figureOf(spec: Pick<HistogramSpec, 'x'> & Partial<HistogramSpec>, bins: number[], totals?: number[]): Figure {
  const whole = {
    spec: { id: 'h', kind: 'h', title: '', group: '', ...spec },
    bins: Float64Array.from(bins),
    denominator: totals && Float64Array.from(totals),
  };
  return histogramFigure(viewOf(whole, { xBins: 500, yBins: 500 }), false);
}

function coloursOf(tracks: number, missesOf: (bin: number) => number): Range {
  const axis = { title: '', bins: 16, min: 0, max: 16 };
  const totals = Array<number>(256).fill(tracks);
  const matched = totals.map((total, bin) => total - missesOf(bin));
  return figureOf({ x: axis, y: axis }, matched, totals).map!.z.range;
}

test("an efficiency map's colours show a loss in the corners, but make little of a single miss", () => {
  expect(coloursOf(10_000, (bin) => ([0, 15, 240, 255].includes(bin) ? 400 : 10))).toEqual([95, 100]);
  expect(coloursOf(20, (bin) => Number(bin === 7))).toEqual([80, 100]);
  expect(coloursOf(1000, (bin) => (bin < 16 ? 1000 : 0))).toEqual([0, 100]);
});

test('the axis of cluster sizes ends soon after the entries', () => {
  const x = { title: 'Pixels', bins: 32, min: 0.5, max: 32.5 };
  const bins = [7000, 1000, ...Array<number>(29).fill(0), 1];
  expect(figureOf({ x, isMultiplicity: true }, bins).x).toMatchObject({ range: [0.5, 4.5], kind: 'whole' });
});

test('an axis of logarithms is labelled with the charges themselves', () => {
  const x = { title: 'log', bins: 2, min: 2.99, max: 4.01, logOf: { title: 'Charge', unit: 'e' } };
  const { x: scale, readOut } = figureOf({ x }, [1, 1]);
  expect(scale.title).toBe('Charge [e]');
  expect(ticksOf(scale, 4).map((tick) => tickLabel(scale, tick))).toEqual(['1000', '2000', '5000', '10k']);
  expect(readOut(3.1, 0)).toMatch(/^1758 e/);
});
