import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith, SMALL_SETUP, trimTable } from '../../setup/setup.fixture.js';
import { runCommand } from '../cli.fixture.js';

test('what show prints passes check, also in another folder', async () => {
  const folder = folderWith({ 's.toml': `${SMALL_SETUP}trim_file = "t.csv"`, 't.csv': trimTable() });
  const shown = await runCommand(folder, 'setup', 'show', 's.toml');
  const copy = join(folderWith({ 'copy.toml': shown.stdout }), 'copy.toml');
  const checked = await runCommand(folder, 'setup', 'check', copy, '--json');
  expect([checked.status, JSON.parse(checked.stdout)]).toEqual([0, { valid: true, name: 'small', problems: [] }]);
}, 60_000);

test('a bad setup exits with 2 and lists its problems', async () => {
  const folder = folderWith({ 's.toml': `${SMALL_SETUP}treshold = "0.7V"` });
  const { status, stdout, stderr } = await runCommand(folder, 'setup', 'check', 's.toml', '--json');
  expect(status).toBe(2);
  expect(stderr).toContain('s.toml, line 21, dut.treshold: unknown key. Try threshold');
  expect(JSON.parse(stdout)).toMatchObject({ valid: false, problems: [{ line: 21 }] });
}, 60_000);

test('check accepts ALPIDE planes, and notes a run limit in an EUDAQ file', async () => {
  const planes = [0, 1, 2].map((z) => `[planes.p${z}]\nchip = "alpide"\nposition = ["0mm", "0mm", "${z}cm"]\n`);
  const device = '[devices.eudaq]\nkind = "eudaq-run-control"\nconfig_file = "b.conf"';
  const folder = folderWith({
    's.toml': `name = "its"\n[pipeline]\nkind = "telescope"\n${planes.join('')}${device}`,
    'b.conf': '[RunControl]\nNEVENTS = 100\n[Producer.tel]\n',
  });
  const { status, stdout } = await runCommand(folder, 'setup', 'check', 's.toml');
  expect(status).toBe(0);
  expect(stdout).toMatch(/valid setup.*\nNote: b.conf: NEVENTS.*max_events in \[run\]/);
}, 60_000);

test('list names the presets', async () => {
  const { stdout } = await runCommand(folderWith(), 'setup', 'list', '--json');
  expect(JSON.parse(stdout).map(({ name }) => name)).toContain('mupix-desy');
}, 60_000);
