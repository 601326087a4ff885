import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { circleHits } from '../../pipelines/rich/rich.fixture.js';
import { sampleData, scratchFolder } from '../../test-data.fixture.js';
import { runCommand } from '../cli.fixture.js';

const analyze = (folder: string, ...words: string[]) =>
  runCommand(folder, 'analyze', 'rich', '--backend', 'cpu', '--json', '--events-out', 'out.jsonl', ...words);
const linesOut = (folder: string) =>
  readFileSync(join(folder, 'out.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

test('real events decode, and their rings have the radius of β = 1', async (context) => {
  const [map, events] = ['channel_map.csv', 'm2egp_64events.bin'].map((name) => sampleData(context, 'na62-rich', name));
  const folder = scratchFolder();
  const summary = JSON.parse((await analyze(folder, '--channel-map', map, events)).stdout);
  expect(summary).toMatchObject({ format: 'm2egp', events: 64, hits: 1589, max_hits: 79, unmapped_hits: 4, notes: [] });
  expect(summary.single_ring_median_radius_mm).toBeGreaterThan(185);
  expect(summary.single_ring_median_radius_mm).toBeLessThan(191);
  expect(summary.stored_rings.equal).toBeGreaterThan(42);
  expect(linesOut(folder).map(({ event }) => event)).toEqual([...Array(64).keys()]);
});

test('a CSV gives a line for each event, with overflows flagged', async () => {
  const folder = scratchFolder();
  const rows = (event: number, xy: number[]) =>
    xy.flatMap((x, at) => (at % 2 ? [] : `${event},${x},${xy[at + 1]}\n`)).join('');
  writeFileSync(
    join(folder, 'hits.csv'),
    `event,x_mm,y_mm\n${rows(12, circleHits(30, -20, 120, 10))}5,,\n${rows(40, circleHits(0, 0, 180, 130))}`,
  );
  const { status, stderr } = await analyze(folder, 'hits.csv');
  expect(status).toBe(0);
  expect(stderr).toContain('more than 128 hits: 1');
  const ring = { x_mm: expect.closeTo(30), y_mm: expect.closeTo(-20), radius_mm: expect.closeTo(120), hits: 10 };
  expect(linesOut(folder)).toMatchObject([
    { event: 12, rings: [ring], flags: [] },
    { event: 5, rings: [] },
    { event: 40, flags: ['too_many_hits'] },
  ]);
});

test('rings beyond the range of radii are not missed in silence', async () => {
  const folder = scratchFolder();
  const rows = [circleHits(0, 0, 150, 10), circleHits(0, 0, 390, 14), circleHits(9, 9, 380, 14)].flatMap((xy, event) =>
    xy.flatMap((x, at) => (at % 2 ? [] : `${event},${x},${xy[at + 1]}\n`)),
  );
  writeFileSync(join(folder, 'hits.csv'), `event,x_mm,y_mm\n${rows.join('')}`);
  expect((await analyze(folder, 'hits.csv')).stderr).toMatch(/Only \d+ % of the hits lie on rings of 40 to 205 mm/);
});

test('bad input exits with 2, and writes nothing', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'hits.csv'), 'event,x_mm,y_mm\n1,2,3\n1,x,3\n');
  expect(await analyze(folder, 'hits.csv')).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('hits.csv, line 3'),
  });
  expect(existsSync(join(folder, 'out.jsonl'))).toBe(false);
});
