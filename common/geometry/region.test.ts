import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Pair } from './geometry.js';
import { columnsInside, withWholeCorners } from './region.js';

const MATRIX = { columns: 12, rows: 9 };
const PROPERTY = { seed: 7, numRuns: 200 };
const PIXELS = Array.from({ length: 12 * 9 }, (_, pixel): Pair => [pixel % 12, Math.floor(pixel / 12)]);

const polygons = (stepsPerPixel: number) => {
  const coordinate = fc.integer({ min: -3 * stepsPerPixel, max: 15 * stepsPerPixel }).map((at) => at / stepsPerPixel);
  return fc.array(fc.tuple(coordinate, coordinate), { minLength: 1, maxLength: 7 });
};

const pixelsInside = (polygon: Pair[]): Pair[] =>
  PIXELS.filter(([column, row]) => columnsInside(polygon, row).some(([first, end]) => column >= first && column < end));

/** By the angles under which the edges are seen from a point just right of the pixel's centre, and barely above. */
function turnsAround(polygon: Pair[], [column, row]: Pair): number {
  const angles = polygon.map(([x, y]) => Math.atan2(y - row - 1e-7, x - column - 1e-4));
  const steps = angles.map((angle, at) => (angles[(at + 1) % angles.length] - angle) / (2 * Math.PI));
  return Math.round(steps.reduce((sum, step) => sum + step - Math.round(step), 0));
}

it('holds the pixels that a polygon winds around, with those on its left and lower edges', () => {
  const check = (polygon: Pair[]) => {
    expect(pixelsInside(polygon)).toEqual(PIXELS.filter((pixel) => turnsAround(polygon, pixel) !== 0));
  };
  fc.assert(fc.property(polygons(1), check), PROPERTY);
});

it('has the same pixels inside once its corners are whole', () => {
  const check = (polygon: Pair[]) => {
    const whole = withWholeCorners(polygon, MATRIX);
    expect(whole.length > 0 && whole.flat().every(Number.isInteger)).toBe(true);
    expect(pixelsInside(whole)).toEqual(pixelsInside(polygon));
  };
  fc.assert(fc.property(polygons(4), check), PROPERTY);
});
