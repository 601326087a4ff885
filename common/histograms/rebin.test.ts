import fc from 'fast-check';
import { expect, test } from 'vitest';
import { binCentre } from './histogram.js';
import { axisWindow, rebin } from './rebin.js';

const axisOf = (bins) => ({ title: 'x', bins, min: -3, max: -3 + 0.1 * bins });

const windows = fc
  .tuple(fc.integer({ min: 1, max: 60 }), fc.integer({ min: 1, max: 70 }), fc.nat(1000), fc.nat(1000))
  .map(([bins, maxBins, a, b]) => {
    const source = axisOf(bins);
    const at = (permille) => source.min + (permille / 1001) * (source.max - source.min);
    const request = { maxBins, min: at(Math.min(a, b)), max: at(Math.max(a, b) + 1) };
    return { source, request, window: axisWindow(source, request) };
  });

const binAt = (axis, value) => Math.floor(((value - axis.min) / (axis.max - axis.min)) * axis.bins);

test('a window covers the range in no more bins than asked for', () => {
  fc.assert(
    fc.property(windows, ({ request, window: { axis } }) => {
      expect(axis.bins).toBeLessThanOrEqual(request.maxBins);
      expect(axis.min).toBeLessThanOrEqual(request.min + 1e-9);
      expect(axis.max).toBeGreaterThanOrEqual(request.max - 1e-9);
    }),
  );
});

test('every source bin lands in the merged bin that contains its centre', () => {
  fc.assert(
    fc.property(windows, windows, (x, y) => {
      const source = Float64Array.from({ length: x.source.bins * y.source.bins }, (_, index) => index + 1);
      const [xAxis, yAxis] = [x.window.axis, y.window.axis];
      const expected = new Float64Array(xAxis.bins * yAxis.bins);
      source.forEach((content, index) => {
        const column = binAt(xAxis, binCentre(x.source, index % x.source.bins));
        const row = binAt(yAxis, binCentre(y.source, Math.floor(index / x.source.bins)));
        if (column >= 0 && column < xAxis.bins && row >= 0 && row < yAxis.bins) {
          expected[row * xAxis.bins + column] += content;
        }
      });
      expect(rebin(source, x.source.bins, x.window, y.window)).toEqual(expected);
    }),
  );
});

test('a flat histogram stays flat, but for the declared coverage of its last bin', () => {
  fc.assert(
    fc.property(windows, ({ source, window }) => {
      const merged = [...rebin(new Float64Array(source.bins).fill(1), source.bins, window)];
      expect(merged.pop()).toBeCloseTo(window.factor * window.lastBinCoverage);
      expect(merged).toEqual(merged.map(() => window.factor));
    }),
  );
});

test('a slightly coarser factor is preferred to a partial bin', () => {
  expect(axisWindow(axisOf(1152), { maxBins: 250 })).toMatchObject({ factor: 6, lastBinCoverage: 1 });
  expect(axisWindow(axisOf(101), { maxBins: 51 })).toMatchObject({ factor: 2, lastBinCoverage: 0.5 });
});

test('a range beyond the axis gives its nearest bin', () => {
  expect(axisWindow(axisOf(10), { maxBins: 5, min: 50, max: 60 })).toMatchObject({ first: 9, end: 10 });
});
