import type { Plane } from '../../../common/geometry/geometry.js';
import { columnsInside } from '../../../common/geometry/region.js';

/** One bit per pixel, at index row * columns + column. */
export type PixelMap = Uint32Array;

export function hasPixel(map: PixelMap, pixel: number): boolean {
  return ((map[pixel >>> 5] >>> (pixel & 31)) & 1) === 1;
}

function emptyMap(plane: Plane): PixelMap {
  return new Uint32Array(Math.ceil((plane.columns * plane.rows) / 32));
}

function addPixel(map: PixelMap, pixel: number): void {
  map[pixel >>> 5] |= 1 << (pixel & 31);
}

export function maskedMap(plane: Plane): PixelMap {
  const map = emptyMap(plane);
  for (const pixel of plane.maskedPixels) addPixel(map, pixel);
  return map;
}

/** Pixels where a track says nothing about efficiency: masked ones, their neighbours, and those outside the region. */
export function unprobedMap(plane: Plane): PixelMap {
  const { columns, rows, roi } = plane;
  const map = emptyMap(plane);
  for (const pixel of plane.maskedPixels) {
    const [column, row] = [pixel % columns, Math.floor(pixel / columns)];
    for (let y = Math.max(0, row - 1); y <= Math.min(rows - 1, row + 1); y++) {
      for (let x = Math.max(0, column - 1); x <= Math.min(columns - 1, column + 1); x++) addPixel(map, y * columns + x);
    }
  }
  if (!roi?.length) return map;
  for (let row = 0; row < rows; row++) {
    let column = 0;
    for (const [first, end] of [...columnsInside(roi, row), [columns, columns]]) {
      for (; column < Math.min(first, columns); column++) addPixel(map, row * columns + column);
      column = Math.max(column, end);
    }
  }
  return map;
}
