import { expect, test } from 'vitest';
import { folderWith } from '../../setup/setup.fixture.js';
import { runCommand } from '../cli.fixture.js';

const FILES = {
  'lab.geo': '[chip]\nnumber_of_pixels = 8, 8\npixel_pitch = 50um, 50um\n',
  'hits.csv': 'event,plane,column,row\n0,chip,1,1\n0,chip,1,2\n1,chip,5,5\n',
};
const ANALYZE = ['analyze', 'telescope', '--geometry', 'lab.geo', '--backend', 'cpu', 'hits.csv'];

test('one plane gives a report of its clusters, and no advice on tracks', async () => {
  const { status, stdout, stderr } = await runCommand(folderWith(FILES), ...ANALYZE);
  expect(status).toBe(0);
  expect(stdout).toMatch(/chip \(reference\) +3 +2 +1\.50/);
  expect(stdout + stderr).not.toMatch(/cut-flow|--align|Efficiency/);
}, 60_000);

test('--align masks its hot pixel, and finds nothing to align', async () => {
  const noise = Array.from({ length: 100 }, (_, event) => `${event},chip,6,1\n`).join('');
  const folder = folderWith({ ...FILES, 'hits.csv': FILES['hits.csv'] + noise });
  const { status, stdout } = await runCommand(folder, ...ANALYZE, '--align', '--no-masks');
  expect(status).toBe(0);
  expect(stdout).toMatch(/nothing to align.*\n.*1 hot pixel, with 100 of 103 hits/);
  expect(stdout).toMatch(/chip \(reference\) +103 +2 +1\.50 +1/);
  expect((await runCommand(folder, 'analyses')).stdout).toContain('complete, no masks');
  expect(JSON.parse((await runCommand(folder, 'analyses', '--json')).stdout)).toMatchObject([{ marks: ['no masks'] }]);
}, 60_000);
