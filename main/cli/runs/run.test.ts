import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, liveEngine, setupFile } from '../../control/live-engine.fixture.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { runCommand, startCommand } from '../cli.fixture.js';

const json = async (data, ...words) => JSON.parse((await runCommand(data, ...words, '--json')).stdout);

test('run takes a run on its own, Ctrl-C ends it in good order, and runs lists it', async () => {
  const data = scratchFolder();
  const taking = startCommand(data, 'run', '--setup', setupFile(), '--backend', 'cpu', '--json');
  await eventually(() => taking.output.stderr).toContain('Run 1 has started');
  const [listed] = await json(data, 'runs');
  expect(listed).toMatchObject({ run: 1, status: 'running' });
  taking.child.kill('SIGINT');
  const result = JSON.parse((await taking.ended).stdout);
  expect(result).toMatchObject({ run: 1, status: 'complete', end_reason: 'hand', files: listed.files });
  expect(result).toMatchObject({ backend: 'cpu', gpu_api: null });
  expect(result.tracks).toBeGreaterThan(0);
  expect(existsSync(join(data, result.files[0]))).toBe(true);
});

test('the replay of a run that recorded nothing says so', async () => {
  const data = scratchFolder();
  const words = ['--backend', 'cpu'];
  await runCommand(
    data,
    'run',
    '--setup',
    'hit-count',
    '--duration',
    '0.1s',
    '--set',
    'recording.keep=nothing',
    ...words,
  );
  const { stdout, stderr } = await runCommand(data, 'replay', '1', ...words);
  expect(stdout + stderr).toContain('Run 1 recorded no data');
  expect(stdout + stderr).not.toMatch(/triggered|differ/);
});

test('a setup that is named again says which settings it replaces', async () => {
  const data = scratchFolder();
  const words = ['run', '--setup', setupFile(), '--backend', 'cpu', '--duration', '0.1s'];
  expect((await runCommand(data, ...words, '--set', 'dut.threshold=0.72V')).stderr).not.toContain('replaces');
  const { stderr } = await runCommand(data, ...words, '--set', 'hv.voltage=-50V');
  expect(stderr).toMatch(/replaces settings that were in use:\n {2}dut.threshold: .*72.*\nThey stay in version 1,/);
});

test('commands act on the engine that owns the folder, and respect who holds control', async () => {
  const { root, command } = await liveEngine();
  await command('configure');
  const refused = await runCommand(root, 'set', 'dut.threshold=0.72V');
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('shifter holds control') });
  const unsafe = await runCommand(root, 'set', 'dut.threshold=0.72V', 'hv.voltage=-500V', '--force');
  expect(unsafe).toMatchObject({ status: 2, stderr: expect.stringContaining('hv.voltage') });
  expect(await json(root, 'set', 'dut.threshold=0.72V', '--force')).toMatchObject({ setup_version: 2 });
  expect(await json(root, 'get', 'dut.threshold')).toMatchObject([{ value: 0.72, read_back: expect.closeTo(0.72, 3) }]);
  expect(await json(root, 'ramp-down', '--force')).toMatchObject({ state: 'safe', engine_running: true });
});
