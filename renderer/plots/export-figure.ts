import { EXPORT_SIZE, figureToSvg } from './figure-svg.js';
import type { Figure } from './figure.js';
import { paintMap } from './map-image.js';

export type ExportFormat = 'png' | 'svg';

const PNG_SCALE = 2;

async function rasterised(svgUrl: string): Promise<string> {
  const image = new Image();
  image.src = svgUrl;
  await image.decode();
  const canvas = document.createElement('canvas');
  canvas.width = EXPORT_SIZE.width * PNG_SCALE;
  canvas.height = EXPORT_SIZE.height * PNG_SCALE;
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL('image/png');
}

/** Hands the figure to the browser as a download. Both formats show the same drawing. */
export async function exportFigure(
  figure: Figure,
  title: string,
  caption: string,
  format: ExportFormat,
): Promise<void> {
  const mapUrl = figure.map && paintMap(figure.map, document.createElement('canvas')).toDataURL('image/png');
  const svgUrl = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(figureToSvg(figure, title, caption, mapUrl))}`;
  const link = document.createElement('a');
  link.href = format === 'svg' ? svgUrl : await rasterised(svgUrl);
  link.download = `${title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-')}.${format}`;
  link.click();
}
