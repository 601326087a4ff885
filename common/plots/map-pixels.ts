import { type ColourMap, fractionOf } from './figure.js';
import { MAP_COLOURS, EMPTY_BIN_COLOUR } from './palette.js';

const SHADES = 256;
const channelOf = (colour: string, channel: number): number =>
  parseInt(colour.slice(1 + 2 * channel, 3 + 2 * channel), 16);
const GREY = new Uint32Array(
  Uint8Array.of(...[0, 1, 2].map((channel) => channelOf(EMPTY_BIN_COLOUR, channel)), 255).buffer,
)[0];

/** Red, green, blue and alpha of each shade, packed as image data holds them. */
const shades = ((): Uint32Array => {
  const bytes = new Uint8ClampedArray(SHADES * 4).fill(255);
  for (let shade = 0; shade < SHADES; shade++) {
    const position = (shade / (SHADES - 1)) * (MAP_COLOURS.length - 1);
    const stop = Math.min(Math.floor(position), MAP_COLOURS.length - 2);
    for (let channel = 0; channel < 3; channel++) {
      const [from, to] = [channelOf(MAP_COLOURS[stop], channel), channelOf(MAP_COLOURS[stop + 1], channel)];
      bytes[shade * 4 + channel] = from + (to - from) * (position - stop);
    }
  }
  return new Uint32Array(bytes.buffer);
})();

/** One pixel per bin, as red, green, blue and alpha, the top row first. */
export function mapPixels({ columns, rows, values, z, greysEmptyBins }: ColourMap): Uint8ClampedArray<ArrayBuffer> {
  const pixels = new Uint32Array(columns * rows).fill(greysEmptyBins ? GREY : 0);
  for (let row = 0; row < rows; row++) {
    const firstPixel = (rows - 1 - row) * columns;
    for (let column = 0; column < columns; column++) {
      const value = values[row * columns + column];
      if (Number.isNaN(value)) continue;
      pixels[firstPixel + column] = shades[Math.round(Math.max(0, Math.min(1, fractionOf(z, value))) * (SHADES - 1))];
    }
  }
  return new Uint8ClampedArray(pixels.buffer);
}
