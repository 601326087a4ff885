import { type Ink, inksOf } from './figure-inks.js';
import { type Figure, fractionOf } from './figure.js';
import { legendOf } from './legend.js';
import { MAP_COLOURS, PALETTES } from './palette.js';
import { tickLabel, ticksOf } from './ticks.js';

export const EXPORT_SIZE = { width: 900, height: 620 };

/** Exports go into logbooks and slides, so they are light whatever the screen's theme. */
const palette = PALETTES.light;
const box = { left: 84, top: 104, width: 710, height: 452 };
const [right, bottom] = [box.left + box.width, box.top + box.height];
const boxAttributes = `x="${box.left}" y="${box.top}" width="${box.width}" height="${box.height}"`;

const escaped = (text: string): string => text.replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);

function text(content: string, x: number, y: number, attributes = ''): string {
  return `<text x="${x.toFixed(1)}" y="${y.toFixed(1)}" ${attributes}>${escaped(content)}</text>`;
}

function upright(content: string, x: number): string {
  const y = box.top + box.height / 2;
  return text(content, x, y, `text-anchor="middle" transform="rotate(-90 ${x} ${y})"`);
}

function pathOf({ path, stroke = 'none', fill, dashed }: Ink): string {
  const paint = `stroke="${stroke}" fill="${fill?.colour ?? 'none'}" fill-opacity="${fill?.opacity ?? 1}"`;
  return `<path d="${path}" ${paint} stroke-width="1.6" ${dashed ? 'stroke-dasharray="6 4"' : ''} clip-path="url(#box)"/>`;
}

/** A figure as a self-contained SVG document. `mapUrl` is the colour map as a data URL, one pixel per bin. */
export function figureToSvg(figure: Figure, title: string, caption: string, mapUrl?: string): string {
  const toX = (x: number): number => box.left + fractionOf(figure.x, x) * box.width;
  const toY = (y: number): number => bottom - fractionOf(figure.y, y) * box.height;
  const { width, height } = EXPORT_SIZE;
  const legend = legendOf(figure, palette).map(
    ({ colour, symbol, label }) => `<tspan fill="${colour}">${symbol} ${escaped(label)}\u2003</tspan>`,
  );
  const parts = [
    `<clipPath id="box"><rect ${boxAttributes}/></clipPath>`,
    `<rect width="${width}" height="${height}" fill="${palette.background}"/>`,
    text(title, box.left, 30, 'font-size="19" font-weight="600"'),
    text(caption, box.left, 52, 'font-size="12"'),
    text(figure.facts.map(({ label, value }) => `${label} ${value}`).join('\u2003'), box.left, 73),
    legend.length > 0 ? `<text x="${box.left}" y="94">${legend.join('')}</text>` : '',
    text(figure.x.title, box.left + box.width / 2, bottom + 46, 'text-anchor="middle"'),
    upright(figure.y.title, 24),
  ];
  for (const tick of ticksOf(figure.x, 8)) {
    parts.push(`<path d="M${toX(tick)} ${bottom}v5" stroke="${palette.text}"/>`);
    parts.push(text(tickLabel(figure.x, tick), toX(tick), bottom + 21, 'text-anchor="middle"'));
  }
  for (const tick of ticksOf(figure.y, 6)) {
    parts.push(`<path d="M${box.left} ${toY(tick)}h-5" stroke="${palette.text}"/>`);
    parts.push(text(tickLabel(figure.y, tick), box.left - 9, toY(tick) + 5, 'text-anchor="end"'));
  }
  if (figure.map && mapUrl !== undefined) {
    const { z } = figure.map;
    const stops = MAP_COLOURS.map(
      (colour, stop) => `<stop offset="${stop / (MAP_COLOURS.length - 1)}" stop-color="${colour}"/>`,
    );
    parts.push(
      `<image ${boxAttributes} preserveAspectRatio="none" image-rendering="optimizeSpeed" style="image-rendering:pixelated" href="${mapUrl}"/>`,
      `<linearGradient id="bar" x1="0" y1="1" x2="0" y2="0">${stops.join('')}</linearGradient>`,
      `<rect x="${right + 12}" y="${box.top}" width="14" height="${box.height}" fill="url(#bar)"/>`,
      ...ticksOf(z, 6).map((tick) =>
        text(tickLabel(z, tick), right + 32, bottom - fractionOf(z, tick) * box.height + 5),
      ),
      upright(z.title, right + 90),
    );
  }
  parts.push(...inksOf(figure, box, palette, 1.1).map(pathOf));
  parts.push(`<rect ${boxAttributes} fill="none" stroke="${palette.text}"/>`);
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="Helvetica, Arial, sans-serif" font-size="14" fill="${palette.text}">\n${parts.join('\n')}\n</svg>\n`;
}
