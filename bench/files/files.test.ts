import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCommand } from '../../main/cli/cli.fixture.js';
import { scratchFolder } from '../../main/test-data.fixture.js';
import { inputsIn } from './inputs.js';

const { signal } = new AbortController();
const WORDS = ['bench', 'files', '--events', '1000', '--backend', 'cpu'];

test('the command is timed on both formats, which give the same tracks, and a kept run is used again', async () => {
  const folder = scratchFolder();
  const { csvPath, hits } = await inputsIn(folder, 1000, 1, signal);
  expect(readFileSync(csvPath, 'utf8').trimEnd().split('\n')).toHaveLength(1 + hits);
  const writtenMs = statSync(csvPath).mtimeMs;
  const { status, stdout, stderr } = await runCommand(scratchFolder(), ...WORDS, '--folder', folder, '--json');
  expect(status, stderr).toBe(0);
  const [{ trials, ...result }] = JSON.parse(stdout);
  expect(result).toMatchObject({ name: 'files', seed: 1, events: 1000, hits });
  expect(trials).toMatchObject(['CSV', 'CSV, --align', 'EUDAQ2 .raw'].map((input) => ({ input, backend: 'cpu' })));
  expect(trials[2].tracks).toBe(trials[0].tracks);
  expect(statSync(csvPath).mtimeMs).toBe(writtenMs);
});

test('a result that differs from the truth fails the benchmark', async () => {
  const folder = scratchFolder();
  const { hits, crossingAll } = await inputsIn(folder, 1000, 1, signal);
  const truthName = readdirSync(folder).find((name) => name.endsWith('truth.json'))!;
  writeFileSync(join(folder, truthName), JSON.stringify({ hits, crossingAll: 2 * crossingAll }));
  const { status, stderr } = await runCommand(scratchFolder(), ...WORDS, '--folder', folder);
  expect(status).toBe(1);
  expect(stderr).toMatch(/CSV: \d+ tracks were found for \d+ particles/);
});

test('its flags are refused without its name', async () => {
  const { status, stderr } = await runCommand(scratchFolder(), 'bench', 'rich', '--events', '1000');
  expect(status).toBe(2);
  expect(stderr).toContain('only files takes it');
});
