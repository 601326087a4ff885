import { expect, it } from 'vitest';
import { viewOf } from '../../common/histograms/histogram-view.js';
import type { HistogramView } from '../../common/histograms/histogram-wire.js';
import { histogramFigure } from '../../common/plots/histogram-figure.js';
import { projected, ratioFigure } from './map-views.js';

/** Of two rows, with columns of width 1 from `min`. */
function mapOf(min: number, bins: number[], entries?: number[], yBins = 2): HistogramView {
  const x = { title: 'x', bins: bins.length / 2, min, max: min + bins.length / 2 };
  const y = { title: 'y', bins: 2, min: 0, max: 2 };
  const spec = { id: 'h', kind: 'h', title: 'H', group: 'G', x, y, mean: entries && { title: 'Time', unit: 'ns' } };
  const denominator = entries && Float64Array.from(entries);
  return viewOf({ spec, bins: Float64Array.from(bins), denominator }, { xBins: 8, yBins });
}

it('divides maps that are cropped differently where both have bins', () => {
  const { map } = ratioFigure(mapOf(0, [1, 2, 1, 4]), false, { label: 'Run 2', view: mapOf(1, [4, 4, 4, 4]) });
  expect([...map!.values]).toEqual([NaN, 1, NaN, 2]);
});

it('compares means by their difference', () => {
  const reference = { label: 'Run 2', view: mapOf(0, [0, -1, 1, 1], [1, 1, 1, 0]) };
  const { map, readOut } = ratioFigure(mapOf(0, [-4, 2, 0, 2], [2, 2, 0, 2]), false, reference);
  expect([...map!.values]).toEqual([-2, 2, NaN, NaN]);
  expect(map!.z.title).toBe('Difference to Run 2 [ns]');
  expect(readOut(0.5, 0.5)).toContain('difference −2.00');
});

it('projects means by weighing each bin with its entries', () => {
  const { curves } = histogramFigure(projected(mapOf(0, [-9, 0, 1, 0], [3, 0, 1, 0], 1), 'x'), false);
  expect(curves[0].y).toEqual([-2, null, null]);
});
