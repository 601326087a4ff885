import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { crc32, deflateSync } from 'node:zlib';
import { initWasm, Resvg } from '@resvg/resvg-wasm';
import { viewOf, type WholeHistogram } from '../../../common/histograms/histogram-view.js';
import { histogramTitle } from '../../../common/plots/axis-text.js';
import { EXPORT_SIZE, figureToSvg } from '../../../common/plots/figure-svg.js';
import type { ColourMap } from '../../../common/plots/figure.js';
import { histogramFigure } from '../../../common/plots/histogram-figure.js';
import { mapPixels } from '../../../common/plots/map-pixels.js';
import { cutsCaption } from '../review/cuts-caption.js';
import type { StoredResult } from '../review/stored-results.js';

/** No finer than the picture, or single hot pixels would fall between its dots. */
const PLOT_BINS = { xBins: 256, yBins: 192 };

const packaged = (name: string): Buffer => readFileSync(createRequire(import.meta.url).resolve(name));

function pngChunk(type: string, data: Buffer): Buffer {
  const chunk = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  chunk.writeUInt32BE(data.length);
  chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
  return chunk;
}

function mapUrlOf(map: ColourMap): string {
  const pixels = Buffer.from(mapPixels(map).buffer);
  const rowBytes = 4 * map.columns;
  // Each row begins with its filter: none.
  const rows = Buffer.alloc((1 + rowBytes) * map.rows);
  for (let row = 0; row < map.rows; row++)
    pixels.copy(rows, row * (1 + rowBytes) + 1, row * rowBytes, (row + 1) * rowBytes);
  // Width, height, and 8 bits each of red, green, blue and alpha.
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 6, 0, 0, 0]);
  header.writeUInt32BE(map.columns, 0);
  header.writeUInt32BE(map.rows, 4);
  const chunks = [pngChunk('IHDR', header), pngChunk('IDAT', deflateSync(rows)), pngChunk('IEND', Buffer.alloc(0))];
  return `data:image/png;base64,${Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'), ...chunks]).toString('base64')}`;
}

let rasteriser: Promise<void> | undefined;

/** With the console's own font, since a DAQ machine may have none. */
async function rasterised(svg: string): Promise<Uint8Array> {
  await (rasteriser ??= initWasm(packaged('@resvg/resvg-wasm/index_bg.wasm')));
  const fontBuffers = ['latin', 'greek', 'latin-ext'].map((subset) =>
    packaged(`@fontsource-variable/inter/files/inter-${subset}-wght-normal.woff2`),
  );
  // The rasteriser does not know this style, and would blur the bins.
  const sharp = svg.replace(' style="image-rendering:pixelated"', '');
  // The font lacks the legend's squares, whose labels name the colour too, and it lacks the root and subscripts.
  const legible = sharp
    .replace(/[□■] /g, '')
    .replace(/√(\d+)/g, 'sqrt($1)')
    .replace(/[₀-₉]/g, (digit) => digit.normalize('NFKC'));
  return new Resvg(legible, { font: { fontBuffers }, fitTo: { mode: 'width', value: 2 * EXPORT_SIZE.width } })
    .render()
    .asPng();
}

/** The drawing that the console exports of a histogram. */
export async function writePlot(
  result: StoredResult,
  histogram: WholeHistogram,
  { path, format, log }: { path: string; format: string; log: boolean },
): Promise<void> {
  const { pitch, x } = histogram.spec;
  // The figure chooses a residual's bins itself, from the finest.
  const figure = histogramFigure(viewOf(histogram, pitch ? { xBins: x.bins, yBins: 1 } : PLOT_BINS), log);
  const svg = figureToSvg(
    figure,
    histogramTitle(histogram.spec),
    [result.title, cutsCaption(result, histogram)].filter(Boolean).join(' · '),
    figure.map && mapUrlOf(figure.map),
  );
  writeFileSync(path, format === 'svg' ? svg : await rasterised(svg));
}
