import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SaxesParser } from 'saxes';
import { expect } from 'vitest';
import { exportRequestSchema } from '../../../common/review/review.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { writeExport } from '../export/write-export.js';

const PAGE_TAGS = 'html meta title style h1 h2 h3 p nav a section div table thead tbody tr th td figure';
const SVG_TAGS = 'svg g path rect text tspan clipPath linearGradient stop';

const all = (markup, pattern) => Array.from(markup.matchAll(pattern), (match) => match[1]);
const textOf = (markup) => markup.replace(/<[^>]*>/g, '').replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));

/** The numbers in a cell, as a reader takes them: `25 776 / 25 778`, `99.5 +0.1 −0.2 %`. */
export const numbersIn = (text) =>
  all(text.replaceAll('\u202f', '').replaceAll('−', '-'), /(-?\d+(?:\.\d+)?(?:e-\d+)?)/g).map(Number);

function partOf(markup) {
  const rows = all(markup, /<tr>(.*?)<\/tr>/gs).map((row) => all(row, /<t[dh]>(.*?)<\/t[dh]>/gs).map(textOf));
  return {
    text: textOf(markup),
    rows,
    /** The cells after those that the first such row begins with. */
    row: (...names) => rows.find((cells) => names.every((name, at) => cells[at] === name))?.slice(names.length),
    plots: new Map(
      Array.from(markup.matchAll(/<figure aria-label="(.*?)">(<svg.*?<\/svg>)/gs), ([, title, svg]) => [
        textOf(title),
        { svg, text: textOf(svg) },
      ]),
    ),
  };
}

/** Reads a page, and checks what must hold of every one. */
export function readReport(html) {
  expect(
    [...new Set(all(html, /<([a-zA-Z]\w*)/g))].filter((tag) => !`${PAGE_TAGS} ${SVG_TAGS}`.split(' ').includes(tag)),
  ).toEqual([]);
  const ids = all(html, / id="(.*?)"/g);
  expect(new Set(ids).size).toBe(ids.length);
  const links = all(html, /(?:href="|url\()([^")]*)/g);
  const files = links.filter((link) => link.startsWith('data:image/svg+xml;base64,'));
  expect(links.filter((link) => !files.includes(link) && !ids.includes(link.slice(1)))).toEqual([]);
  const drawings = all(html, /(<svg.*?<\/svg>)/gs);
  expect(files.map((link) => Buffer.from(link.split(',')[1], 'base64').toString().trim())).toEqual(drawings);
  for (const drawing of drawings) new SaxesParser().write(drawing).close();
  expect(html.replace(/base64,[^"]*/g, '')).not.toMatch(/NaN|undefined|Infinity|\[object|\bnull\b/);
  const sections = all(html, /<section.*?>(.*?)<\/section>/gs).map((markup) => [
    textOf(all(markup, /<h2>(.*?)<\/h2>/g)[0]),
    partOf(markup),
  ]);
  return {
    ...partOf(html),
    title: textOf(all(html, /<h1>(.*?)<\/h1>/g)[0]),
    /** What stands before the first section. */
    heading: textOf(html.slice(html.indexOf('<h1>'), html.indexOf('<section'))),
    sections: Object.fromEntries(sections),
  };
}

export async function reportOf(folder, source) {
  const path = join(scratchFolder(), 'report.html');
  await writeExport(folder, exportRequestSchema.parse({ what: 'report', format: 'html', source }), path);
  return readReport(readFileSync(path, 'utf8'));
}
