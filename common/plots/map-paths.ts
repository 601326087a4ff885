import type { ColourMap } from './figure.js';
import { mapPixels } from './map-pixels.js';

/**
 * A map as SVG paths, one for each colour, in units of bins from the top left. Each stretch of equal bins in a row is
 * a line one bin thick, which takes half the text of a rectangle.
 */
export function mapPaths(map: ColourMap): string {
  const channels = mapPixels(map);
  const pixels = new Uint32Array(channels.buffer);
  const shades = new Map<number, { first: number; path: string }>();
  for (let first = 0, end = 1; first < pixels.length; first = end++) {
    while (end % map.columns !== 0 && pixels[end] === pixels[first]) end++;
    if (pixels[first] === 0) continue;
    const shade = shades.get(pixels[first]) ?? { first, path: '' };
    shade.path += `M${first % map.columns} ${Math.floor(first / map.columns)}h${end - first}`;
    shades.set(pixels[first], shade);
  }
  const paths = [...shades.values()].map(
    ({ first, path }) => `<path stroke="rgb(${channels.subarray(4 * first, 4 * first + 3).join()})" d="${path}"/>`,
  );
  return `<g transform="translate(0 0.5)" fill="none" shape-rendering="crispEdges">${paths.join('')}</g>`;
}
