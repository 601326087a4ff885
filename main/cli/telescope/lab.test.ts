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

test('it cannot be aligned', async () => {
  const { status, stderr } = await runCommand(folderWith(FILES), ...ANALYZE, '--align');
  expect(status).toBe(1);
  expect(stderr).toContain('Alignment uses tracks, and a track needs 3 planes');
}, 60_000);
