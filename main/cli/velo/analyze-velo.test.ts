import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { decodePixelEvent } from '../../formats/velo/packet.js';
import { pixelLines, star } from '../../pipelines/velo/velo.fixture.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { runCommand } from '../cli.fixture.js';

function folderWithEvents() {
  const folder = scratchFolder();
  const save = (name, moduleEnds, x, y, z, more) =>
    writeFileSync(join(folder, name), JSON.stringify({ module_prefix_sum: [0, ...moduleEnds], x, y, z, ...more }));
  const { moduleEnds, xMm, yMm, zMm } = decodePixelEvent(pixelLines(star(2, [0, 0, 130], 0.1, 1)).packet);
  const description = ['pid', 'p', 'pt', 'eta', 'isLong', 'hasVelo', 'fromBeautyDecay', 'fromStrangeDecay', 'hits'];
  const particles = [[211, 6000, 600, 3, 1, 1, 0, 0, [0, 2, 4, 6, 8]]];
  save('plain.json', moduleEnds, xMm, yMm, zMm);
  save('truth.json', moduleEnds, xMm, yMm, zMm, { montecarlo: { description, particles } });
  const ones = new Array(70_000).fill(1);
  save('huge.json', new Array(52).fill(70_000), ones, ones, ones);
  return folder;
}

const analyze = (folder, ...words) => runCommand(folder, 'analyze', 'velo', '--backend', 'cpu', '--json', ...words);

test('each file gives a line, in order; truth is optional, and a huge event is flagged', async () => {
  const folder = folderWithEvents();
  const { status, stdout, stderr } = await analyze(
    folder,
    '--events-out',
    'out.jsonl',
    'plain.json',
    'huge.json',
    'truth.json',
  );
  const lines = readFileSync(join(folder, 'out.jsonl'), 'utf8').trim().split('\n').map(JSON.parse);
  const tracks = [
    [0, 2, 4, 6, 8],
    [1, 3, 5, 7, 9],
  ];
  expect(lines).toMatchObject([{ tracks, status: 'ok' }, { tracks: [], status: 'too-many-hits' }, { tracks }]);
  expect(JSON.parse(stdout)).toMatchObject({
    backend: 'cpu',
    events: 3,
    tracks: 4,
    validation: { events: 1, tracks: 2, ghosts: 1 },
  });
  expect(stderr).toContain('huge.json: too-many-hits');
  expect(status).toBe(1);
});

test('a broken file is named, and leaves an earlier output as it was', async () => {
  const folder = folderWithEvents();
  writeFileSync(join(folder, 'out.jsonl'), 'earlier');
  writeFileSync(join(folder, 'cut.json'), '{"x": [1, 2');
  const { status, stdout, stderr } = await analyze(folder, '--events-out', 'out.jsonl', 'plain.json', 'cut.json');
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(/cut\.json: not valid JSON/);
  expect(readFileSync(join(folder, 'out.jsonl'), 'utf8')).toBe('earlier');
  expect(readdirSync(folder).filter((name) => name.startsWith('out'))).toHaveLength(1);
});

test('the output may not replace an input', async () => {
  const { status, stderr } = await analyze(folderWithEvents(), '--events-out', './plain.json', 'plain.json');
  expect(status).toBe(2);
  expect(stderr).toContain('one of the input files');
});
