import type { Pair, Plane } from '../../../common/geometry/geometry.js';
import { columnsInside } from '../../../common/geometry/region.js';

/** One bit per pixel, at index row * columns + column. */
export type PixelMap = Uint32Array;

export function hasPixel(map: PixelMap, pixel: number): boolean {
  return ((map[pixel >>> 5] >>> (pixel & 31)) & 1) === 1;
}

export function emptyMap(plane: Plane): PixelMap {
  return new Uint32Array(Math.ceil((plane.columns * plane.rows) / 32));
}

export function addPixel(map: PixelMap, pixel: number): void {
  map[pixel >>> 5] |= 1 << (pixel & 31);
}

export function maskedMap(plane: Plane): PixelMap {
  const map = emptyMap(plane);
  for (const pixel of plane.maskedPixels) addPixel(map, pixel);
  return map;
}

/** The pixels inside a polygon. */
export function regionMap(plane: Plane, corners: Pair[]): PixelMap {
  const { columns, rows } = plane;
  const map = emptyMap(plane);
  for (let row = 0; row < rows; row++) {
    for (const [first, end] of columnsInside(corners, row)) {
      for (let column = Math.max(0, first); column < Math.min(end, columns); column++)
        addPixel(map, row * columns + column);
    }
  }
  return map;
}

/** Pixels where a track says nothing about efficiency: masked ones, their neighbours, and those outside the `roi`. */
export function unprobedMap(plane: Plane, roi: PixelMap | null): PixelMap {
  const { columns, rows } = plane;
  const map = roi?.map((word) => ~word) ?? emptyMap(plane);
  for (const pixel of plane.maskedPixels) {
    const [column, row] = [pixel % columns, Math.floor(pixel / columns)];
    for (let y = Math.max(0, row - 1); y <= Math.min(rows - 1, row + 1); y++) {
      for (let x = Math.max(0, column - 1); x <= Math.min(columns - 1, column + 1); x++) addPixel(map, y * columns + x);
    }
  }
  return map;
}
