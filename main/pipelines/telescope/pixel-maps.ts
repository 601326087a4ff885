import type { Pair, Plane } from '../../../common/geometry/geometry.js';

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
  if (roi === undefined || roi.length < 3) return map;
  for (let row = 0; row < rows; row++) {
    const crossings = crossingsOfRow(roi, row);
    for (let column = 0, passed = 0; column < columns; column++) {
      while (passed < crossings.length && crossings[passed] <= column) passed++;
      if (passed % 2 === 0) addPixel(map, row * columns + column);
    }
  }
  return map;
}

/** The columns at which a row crosses the polygon's outline, in order. */
function crossingsOfRow(polygon: Pair[], row: number): number[] {
  return polygon
    .flatMap(([x1, y1], corner) => {
      const [x2, y2] = polygon[(corner + 1) % polygon.length];
      return y1 <= row === y2 <= row ? [] : [x1 + ((row - y1) * (x2 - x1)) / (y2 - y1)];
    })
    .sort((a, b) => a - b);
}
