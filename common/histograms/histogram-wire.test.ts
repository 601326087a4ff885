import { expect, test } from 'vitest';
import { decodeHistogramView, encodeHistogramView } from './histogram-wire.js';

const x = { title: 'χ² 😀', unit: 'µm', bins: 3, min: 0, max: 1 };
const spec = { id: 'a', kind: 'a', title: 'A', group: 'G', x };
const view = { spec, x, lastBinCoverage: [1, 1], entries: 6, moments: null, core: null };

test('small counts travel as f32, and text in any script survives', () => {
  const decoded = decodeHistogramView(encodeHistogramView({ ...view, bins: Float64Array.of(1, 2, 3) }));
  expect(decoded).toStrictEqual({ ...view, bins: Float32Array.of(1, 2, 3) });
});

test('counts beyond f32 stay exact, also in the denominator', () => {
  const large = { ...view, bins: Float64Array.of(1, 2, 3), denominator: Float64Array.of(2 ** 24 + 1, 5, 6) };
  expect(decodeHistogramView(encodeHistogramView(large))).toStrictEqual(large);
});
