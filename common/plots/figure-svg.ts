import { escaped } from '../text/html.js';
import { type Box, type Ink, inksOf } from './figure-inks.js';
import { type ColourMap, type Figure, fractionOf } from './figure.js';
import { legendOf } from './legend.js';
import { mapPaths } from './map-paths.js';
import { MAP_COLOURS, PALETTES } from './palette.js';
import { tickLabel, ticksOf } from './ticks.js';

export const EXPORT_SIZE = { width: 900, height: 620 };

/** Where a drawing goes. */
export interface Sheet {
  width: number;
  height: number;
  /** Of the title. */
  fontSize: number;
  /** Begins the ids of its elements, so that several drawings can stand in one page. */
  id: string;
}

/** Exports go into logbooks and slides, so they are light whatever the screen's theme. */
const palette = PALETTES.light;
const FONT_SIZE = 14;
const SMALL_FONT_SIZE = 12;
/** Of an average character, in font sizes. No font can be measured here. */
const CHARACTER_WIDTH = 0.52;
const GAP = '\u2003';

function text(content: string, x: number, y: number, attributes = ''): string {
  return `<text x="${x.toFixed(1)}" y="${y.toFixed(1)}" ${attributes}>${escaped(content)}</text>`;
}

/** Centred, and smaller if it would not fit into `room`. */
function axisTitle(content: string, x: number, y: number, room: number, degrees = 0): string {
  const size = Math.min(FONT_SIZE, room / (CHARACTER_WIDTH * content.length)).toFixed(1);
  return text(content, x, y, `text-anchor="middle" font-size="${size}" transform="rotate(${degrees} ${x} ${y})"`);
}

type Piece = { words: string; colour?: string };

/** The lines above the plot, broken where they would leave the sheet, and where they end. */
function headingOf(figure: Figure, title: string, caption: string, sheet: Sheet): { lines: string[]; endY: number } {
  const wordsOf = (sentence: string): Piece[] => sentence.split(' ').map((words) => ({ words }));
  const facts = figure.facts.map(({ label, value }) => ({ words: `${label} ${value}` }));
  const legend = legendOf(figure, palette).map(({ colour, symbol, label }) => ({
    words: `${symbol} ${label}`,
    colour,
  }));
  const margin = sheet.fontSize;
  const lines: string[] = [];
  let endY = Math.round(margin / 2);
  const add = (pieces: Piece[], gap: string, size: number, weight = 400): void => {
    const most = (sheet.width - 2 * margin) / (CHARACTER_WIDTH * size);
    const rows: Piece[][] = [];
    for (const piece of pieces.filter(({ words }) => words !== '')) {
      const longer = rows.length > 0 && [...rows.at(-1)!, piece];
      if (longer && longer.map(({ words }) => words).join(gap).length <= most) rows.splice(-1, 1, longer);
      else rows.push([piece]);
    }
    for (const row of rows) {
      const spans = row.map(({ words, colour }) =>
        colour ? `<tspan fill="${colour}">${escaped(words)}</tspan>` : escaped(words),
      );
      endY += Math.round(1.3 * size);
      lines.push(
        `<text x="${margin}" y="${endY}" font-size="${size}" font-weight="${weight}">${spans.join(gap)}</text>`,
      );
    }
  };
  const size = Math.min(FONT_SIZE, sheet.fontSize - 3);
  add(wordsOf(title), ' ', sheet.fontSize, 600);
  add(wordsOf(caption), ' ', Math.min(SMALL_FONT_SIZE, size - 1));
  add(facts, GAP, size);
  add(legend, GAP, size);
  return { lines, endY };
}

const boxAttributes = ({ left, top, width, height }: Box): string =>
  `x="${left}" y="${top}" width="${width}" height="${height}"`;

function axesOf({ x, y }: Figure, box: Box, sheet: Sheet): string[] {
  const bottom = box.top + box.height;
  const mark = (path: string): string => `<path d="${path}" stroke="${palette.text}"/>`;
  return [
    axisTitle(x.title, box.left + box.width / 2, bottom + 42, Math.min(sheet.width, box.width + 2 * FONT_SIZE)),
    axisTitle(y.title, 20, box.top + box.height / 2, box.height + 4 * FONT_SIZE, -90),
    ...ticksOf(x, Math.min(8, box.width / 70)).flatMap((tick) => {
      const at = box.left + fractionOf(x, tick) * box.width;
      return [mark(`M${at.toFixed(1)} ${bottom}v5`), text(tickLabel(x, tick), at, bottom + 21, 'text-anchor="middle"')];
    }),
    ...ticksOf(y, 6).flatMap((tick) => {
      const at = bottom - fractionOf(y, tick) * box.height;
      return [
        mark(`M${box.left} ${at.toFixed(1)}h-5`),
        text(tickLabel(y, tick), box.left - 9, at + 5, 'text-anchor="end"'),
      ];
    }),
  ];
}

function mapOf(map: ColourMap, box: Box, { id, width }: Sheet, url: string | undefined): string[] {
  const { z, columns, rows } = map;
  const [right, bottom] = [box.left + box.width, box.top + box.height];
  const stops = MAP_COLOURS.map(
    (colour, stop) => `<stop offset="${stop / (MAP_COLOURS.length - 1)}" stop-color="${colour}"/>`,
  );
  return [
    url === undefined
      ? `<g transform="matrix(${box.width / columns} 0 0 ${box.height / rows} ${box.left} ${box.top})">${mapPaths(map)}</g>`
      : `<image ${boxAttributes(box)} preserveAspectRatio="none" image-rendering="optimizeSpeed" style="image-rendering:pixelated" href="${url}"/>`,
    `<linearGradient id="${id}bar" x1="0" y1="1" x2="0" y2="0">${stops.join('')}</linearGradient>`,
    `<rect x="${right + 10}" y="${box.top}" width="14" height="${box.height}" fill="url(#${id}bar)"/>`,
    ...ticksOf(z, 6).map((tick) => text(tickLabel(z, tick), right + 29, bottom - fractionOf(z, tick) * box.height + 5)),
    axisTitle(z.title, width - 12, box.top + box.height / 2, box.height + 4 * FONT_SIZE, -90),
  ];
}

function pathOf({ path, stroke = 'none', fill, dashed }: Ink): string {
  const paint = `stroke="${stroke}" fill="${fill?.colour ?? 'none'}" fill-opacity="${fill?.opacity ?? 1}"`;
  return `<path d="${path}" ${paint} ${dashed ? 'stroke-dasharray="6 4"' : ''}/>`;
}

/**
 * A figure as a self-contained SVG document. `mapUrl` is the colour map as a data URL, one pixel per bin; without it the
 * bins are drawn as paths. A heading of very many lines makes the sheet higher.
 */
export function figureToSvg(
  figure: Figure,
  title: string,
  caption: string,
  mapUrl?: string,
  sheet: Sheet = { ...EXPORT_SIZE, fontSize: 19, id: '' },
): string {
  const { width, id } = sheet;
  const { lines, endY } = headingOf(figure, title, caption, sheet);
  const longestLabel = Math.max(0, ...ticksOf(figure.y, 6).map((tick) => tickLabel(figure.y, tick).length));
  const [left, top, below] = [Math.max(76, 38 + 8 * longestLabel), endY + 14, 54];
  const height = Math.max(sheet.height, top + sheet.height / 2 + below);
  const box = { left, top, width: width - left - (figure.map ? 96 : 24), height: height - top - below };
  const inks = inksOf(figure, box, palette, 1.1).map(pathOf);
  const parts = [
    `<clipPath id="${id}box"><rect ${boxAttributes(box)}/></clipPath>`,
    `<rect width="${width}" height="${height}" fill="${palette.background}"/>`,
    ...lines,
    ...axesOf(figure, box, sheet),
    ...(figure.map ? mapOf(figure.map, box, sheet, mapUrl) : []),
    `<g stroke-width="1.6" clip-path="url(#${id}box)">${inks.join('\n')}</g>`,
    `<rect ${boxAttributes(box)} fill="none" stroke="${palette.text}"/>`,
  ];
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="Helvetica, Arial, sans-serif" font-size="${FONT_SIZE}" fill="${palette.text}">\n${parts.join('\n')}\n</svg>\n`;
}
