import type { ColourMap } from '../../common/plots/figure.js';
import { mapPixels } from '../../common/plots/map-pixels.js';

export function paintMap(map: ColourMap, canvas: HTMLCanvasElement): HTMLCanvasElement {
  canvas.width = map.columns;
  canvas.height = map.rows;
  canvas.getContext('2d')?.putImageData(new ImageData(mapPixels(map), map.columns, map.rows), 0, 0);
  return canvas;
}
