import { expect, test } from 'vitest';
import { figureToSvg } from './figure-svg.js';
import { mapPaths } from './map-paths.js';

const scale = { title: 'x', range: [0, 10], log: false };

test('the paths of a map cover each filled bin once, in its colour, with the lowest row at the bottom', () => {
  const values = Float64Array.of(0, 0, 10, 10, NaN, 0);
  const painted = [];
  const paths = mapPaths({ columns: 3, rows: 2, values, z: scale, greysEmptyBins: false });
  for (const [, colour, path] of paths.matchAll(/stroke="(.*?)" d="(.*?)"/g)) {
    for (const [, x, y, length] of path.matchAll(/M(\d+) (\d+)h(\d+)/g)) painted.push([+y, +x, +length, colour]);
  }
  const [dark, light] = ['rgb(68,1,84)', 'rgb(253,231,37)'];
  expect(painted.sort((a, b) => a[0] - b[0] || a[1] - b[1])).toEqual([
    [0, 0, 1, light],
    [0, 2, 1, dark],
    [1, 0, 2, dark],
    [1, 2, 1, light],
  ]);
});

test('a long heading is broken into lines above the plot, and loses no word', () => {
  const caption = Array.from({ length: 300 }, (_, word) => `word${word}`).join(' ');
  const sheet = { width: 460, height: 380, fontSize: 15, id: 'a-' };
  const svg = figureToSvg({ x: scale, y: scale, curves: [], facts: [] }, 'Title', caption, undefined, sheet);
  const lines = [...svg.matchAll(/<text x="15" y="(\d+)"[^>]*>(word.*?)</g)];
  expect(lines.map(([, , words]) => words).join(' ')).toBe(caption);
  expect(Math.max(...lines.map(([, , words]) => words.length))).toBeLessThan(80);
  const [, top, height] = /id="a-box"><rect x="\d+" y="(\d+)" width="\d+" height="(\d+)"/.exec(svg).map(Number);
  expect(top).toBeGreaterThan(Number(lines.at(-1)[1]));
  expect(height).toBe(190);
});
