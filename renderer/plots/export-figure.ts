import { figureToSvg } from '../../common/plots/figure-svg.js';
import type { Figure } from '../../common/plots/figure.js';
import { paintMap } from './map-image.js';

export type ImageFormat = 'png' | 'svg';

const PNG_SCALE = 2;

async function rasterised(svgUrl: string): Promise<string> {
  const image = new Image();
  image.src = svgUrl;
  await image.decode();
  const canvas = document.createElement('canvas');
  canvas.width = image.width * PNG_SCALE;
  canvas.height = image.height * PNG_SCALE;
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL('image/png');
}

/** The figure as a data URL. Both formats show the same drawing. */
export async function figureUrl(figure: Figure, title: string, caption: string, format: ImageFormat): Promise<string> {
  const mapUrl = figure.map && paintMap(figure.map, document.createElement('canvas')).toDataURL('image/png');
  const svgUrl = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(figureToSvg(figure, title, caption, mapUrl))}`;
  return format === 'svg' ? svgUrl : rasterised(svgUrl);
}
