import { expect, it } from 'vitest';
import { inksOf } from '../../common/plots/figure-inks.js';
import { zoomAfter } from './keyboard-zoom.js';
import { PALETTES } from '../../common/plots/palette.js';
import { blockOf, pixelAxis, pixelMarks } from './picking.js';
import { ticksOf } from '../../common/plots/ticks.js';
import { valueMapFigure } from './value-map-figure.js';
import { type XyPoint, xyFigure } from '../../common/plots/xy-figure.js';

const plotOf = (points: XyPoint[], log = false) =>
  xyFigure({ x: { title: 'x', range: [0, 10] }, y: { title: 'y' }, series: [{ label: 'a', points }] }, null, log);
const BOX = { left: 0, top: 0, width: 100, height: 100 };

it('keeps error bars in view, and reads a point without data as a gap', () => {
  const figure = plotOf([
    { x: 3, y: 5 },
    { x: 1, y: 5, interval: [2, 9] },
    { x: 2, y: null },
  ]);
  expect(figure.y.range[0]).toBeLessThan(2);
  expect(figure.y.range[1]).toBeGreaterThan(9);
  expect(inksOf(figure, BOX, PALETTES.light, 1)[0].path).not.toContain('L');
  expect(figure.readOut(1.2, 5)).toBe('1: 5 (2 to 9)');
});

it('gives an upper limit no marker, and says how many points a log scale hides', () => {
  const figure = plotOf([{ x: 1, y: 0.01, isUpperLimit: true }], true);
  expect(inksOf(figure, BOX, PALETTES.light, 1).filter(({ fill }) => fill)).toEqual([]);
  expect(figure.readOut(1, 0.01)).toContain('below 0.01');
  expect(plotOf([{ x: 1, y: 0 }], true).facts.at(-1)).toEqual({ label: 'Not positive, so not shown', value: '1' });
});

it('zooms and pans by keyboard within the whole range', () => {
  const figure = plotOf([{ x: 1, y: 1 }]);
  expect(zoomAfter('+', figure, null)).toEqual({ x: [2.5, 7.5] });
  expect(zoomAfter('ArrowRight', figure, { x: [5, 10] })).toEqual({ x: [5, 10] });
  expect(zoomAfter('-', figure, { x: [2.5, 7.5] })).toBeNull();
  expect(zoomAfter('q', figure, null)).toBeUndefined();
});

it('picks the pixels under a drag, and none outside the matrix', () => {
  const block = blockOf({ x: [0.6, 2.4], y: [-3, 99] }, pixelAxis('c', 4), pixelAxis('r', 3));
  expect(block).toEqual({ columns: [1, 2], rows: [0, 2] });
});

it('joins marked neighbours, but not across the end of a row', () => {
  expect(pixelMarks([2, 3, 4], 4)).toEqual([
    { x: [1.5, 3.5], y: [-0.5, 0.5] },
    { x: [-0.5, 0.5], y: [0.5, 1.5] },
  ]);
});

it('crops a map of values to the zoom', () => {
  const values = [0, 1, 2, 10, null, 12];
  const figure = valueMapFigure({ columns: 3, rows: 2, values }, { x: [0.5, 2.5], y: [0.5, 1.5] }, false);
  expect([...figure.map.values]).toEqual([NaN, 12]);
  expect(figure.readOut(2, 1)).toBe('Column 2, row 1: 12.00');
});

it('has ticks between no run numbers, and within less than a decade', () => {
  expect(ticksOf({ title: '', range: [0.9, 3.1], log: false, kind: 'whole' }, 8)).toEqual([1, 2, 3]);
  expect(ticksOf({ title: '', range: [2, 6], log: true }, 4)).toEqual([2, 3, 4, 5, 6]);
});
