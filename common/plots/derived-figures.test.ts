import { expect, it } from 'vitest';
import { histogramLines } from '../histograms/histogram-export.js';
import { viewOf, type WholeHistogram } from '../histograms/histogram-view.js';
import { decodeHistogramView, encodeHistogramView, type HistogramView } from '../histograms/histogram-wire.js';
import type { Axis, HistogramSpec } from '../histograms/histogram.js';
import { filled, randomDraws } from '../histograms/sampling.fixture.js';
import { histogramFigure } from './histogram-figure.js';

const axis = (bins: number, max = bins): Axis => ({ title: 'x', bins, min: 0, max });
const TIME = { title: 'Mean time', unit: 'ns' };

function whole(spec: Partial<HistogramSpec>, bins: ArrayLike<number>, totals?: ArrayLike<number>): WholeHistogram {
  return {
    spec: { id: 'h', kind: 'h', title: 'H', group: 'G', x: axis(bins.length), ...spec },
    bins: Float64Array.from(bins),
    denominator: totals && Float64Array.from(totals),
  };
}

const sent = (histogram: WholeHistogram, window = {}): HistogramView =>
  decodeHistogramView(encodeHistogramView(viewOf(histogram, { xBins: 256, yBins: 256, ...window })));

it.each([1, 625])('draws a Landau-Gauss fit at the height of the bins, for codes %i e apart', (step) => {
  const x = { ...axis(256, 32_000), unit: 'e' };
  const bins = filled(
    x,
    50_000,
    ({ landau, gaussian }) => step * Math.round((8000 + 600 * landau() + 900 * gaussian()) / step) + step / 10,
  );
  const { curves, facts } = histogramFigure(
    sent(whole({ x, landauGauss: true }, bins), { xBins: step === 1 ? 64 : 256 }),
    false,
  );
  const [data, fit] = curves.map(({ y }) => Math.max(...y.map(Number)));
  expect(fit / data).toBeCloseTo(1, 1);
  expect(facts.map(({ label }) => label)).toEqual(['Entries shown', 'MPV', 'Width', 'σ']);
  expect(facts[1].value).toMatch(/^(79[6-9]|80\d)\d(\.\d)? ± [\d.]+ e$/);
});

it('gives neither a fit nor the mean of a cut spectrum for the charge of a binary readout', () => {
  const { curves, facts } = histogramFigure(sent(whole({ landauGauss: true }, [0, 900, 0, 0])), false);
  expect(curves).toHaveLength(1);
  expect(facts.map(({ label }) => label)).toEqual(['Entries shown']);
});

it('draws means that are negative, zero or missing, also when a log scale is asked for', () => {
  const figure = histogramFigure(sent(whole({ mean: TIME }, [-30, 0, 0, 10], [10, 0, 5, 5])), true);
  expect(figure.curves[0].y).toEqual([-3, null, 0, 2, 2]);
  expect(figure.y).toEqual({ title: 'Mean time [ns]', range: [-3.4, expect.closeTo(2.4)], log: false });
  expect(figure.facts.map(({ value }) => value)).toEqual(['20', '−1.000 ns']);
  expect(figure.readOut(0.5, 0)).toContain('−3.000 ns (mean of 10)');
  expect(figure.readOut(1.5, 0)).toContain('no data');
});

it('fits the colours to the means, and not to a bin with one stray entry', () => {
  const map = whole({ x: axis(2), y: axis(2), mean: TIME }, [-2000, 3000, 500, 0], [1000, 1000, 1, 0]);
  const { values, z } = histogramFigure(sent(map), false).map!;
  expect([...values]).toEqual([-2, 3, 500, NaN]);
  expect(z.range).toEqual([-2, 3]);
});

it('exports a mean with its unit and the number of its entries, and as no efficiency', () => {
  const histograms = [whole({ mean: TIME }, [-30, 0], [10, 0]), whole({}, [7])];
  const textAs = (format: 'csv' | 'json'): string => [...histogramLines(histograms, format, 'Run 1')].join('');
  expect(textAs('csv').trim().split(/\r?\n/)).toEqual([
    'histogram,x,x_unit,y,y_unit,count,denominator,origin,efficiency_percent,mean,mean_unit',
    'h,0.5,,,,10,,Run 1,,-3,ns',
    'h,1.5,,,,0,,,,,ns',
    'h,0.5,,,,7,,Run 1,,,',
  ]);
  expect(JSON.parse(textAs('json'))[0]).toMatchObject({ counts: [10, 0], mean: { ...TIME, values: [-3, null] } });
  expect(textAs('json')).not.toContain('efficiency');
});

it('does not add up the bins of a cumulative efficiency', () => {
  const { facts } = histogramFigure(sent(whole({ cumulative: true }, [10, 60, 90], [100, 100, 100])), false);
  expect(facts.map(({ value }) => value)).toEqual(['90.00 %', '90 / 100']);
});

it('makes room for an overlay with a longer axis, and reads each curve where it has bins', () => {
  const overlays = [{ label: 'Run 2', view: sent(whole({ x: axis(4, 8) }, [1, 1, 1, 1])) }];
  const figure = histogramFigure(sent(whole({}, [2, 2, 2, 2])), false, overlays);
  expect(figure.x.range).toEqual([0, 8]);
  expect(figure.curves[1].y[0]).toBe(1);
  expect(figure.readOut(7, 0)).toBe('7.000: Run 2 1 entries');
});

it('leaves a part of the same data at its own height', () => {
  const part = { label: 'One pixel', view: sent(whole({}, [1, 2])), isUnscaled: true };
  expect(histogramFigure(sent(whole({}, [5, 9])), false, [part]).curves[1].y).toEqual([1, 2, 2]);
});

it('joins the pixels of an efficiency map with few tracks, until it is zoomed in or has more', () => {
  const { uniform } = randomDraws();
  const tracks = Float64Array.from({ length: 128 * 128 }, () => Number(uniform() < 0.5));
  const mapOf = (totals: Float64Array): WholeHistogram => whole({ x: axis(128), y: axis(128) }, totals, totals);
  const { map, facts } = histogramFigure(sent(mapOf(tracks)), false);
  expect(map!.values.filter(Number.isNaN).length).toBeLessThan(3);
  expect(facts.at(-1)).toEqual({ label: 'Bins joined', value: '4 × 4' });
  expect(histogramFigure(sent(mapOf(tracks), { xMax: 20, yMax: 20 }), false).map!.columns).toBe(20);
  expect(histogramFigure(sent(mapOf(tracks.map((count) => 5 + count))), false).map!.columns).toBe(128);
});
