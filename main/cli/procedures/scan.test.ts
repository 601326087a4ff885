import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect } from '../../api/served-campaign.fixture.js';
import { eventually, setupFile } from '../../control/live-engine.fixture.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { runCommand, startCommand } from '../cli.fixture.js';

const VARY = ['--vary', 'dut.threshold=0.700V:0.715V:0.005V'];

test(
  'killed mid-scan, the same command and then a new engine resume at the unfinished point',
  { timeout: 300_000 },
  async () => {
    const data = scratchFolder();
    const words = ['scan', '--setup', setupFile(), ...VARY, '--duration', '0.7s', '--backend', 'cpu', '--json'];
    const notes = [];
    for (const point of [1, 2]) {
      const { child, output, ended } = startCommand(data, ...words);
      await eventually(() => output.stderr).toContain(`Point ${point} of 4`);
      child.kill('SIGKILL');
      notes.push((await ended).stderr);
    }
    expect(notes[1]).toMatch(/Scan 1 is this scan, interrupted. It goes on at point [23]/);

    const { output } = startCommand(data, 'serve', '--json', '--backend', 'cpu');
    await eventually(() => output.stdout).toContain('\n');
    const { api } = connect(JSON.parse(output.stdout));
    await eventually(() => api.scans.list.query()).toMatchObject([{ id: 1, status: 'complete', done: 4 }]);
    const { points } = JSON.parse((await runCommand(data, 'scans', 'show', '1', '--json')).stdout);
    expect(points).toMatchObject(
      [0.7, 0.705, 0.71, 0.715].map((value) => ({ value, read_back: value, status: 'complete' })),
    );
    expect(points[0].run).toBe(1);
    const complete = (await api.runs.list.query()).filter(({ status }) => status === 'complete');
    expect(complete.map(({ run }) => run).reverse()).toEqual(points.map(({ run }) => run));
    expect((await api.setups.get.query()).setup.planes[2].thresholdV).toBe(0.73);

    expect((await runCommand(data, 'scans', 'export', '1')).status).toBe(0);
    expect(readFileSync(join(data, 'scan-1.csv'), 'utf8')).toMatch(
      /^point,dut.threshold \[V\],.*\n1,0.7,0.7,done,1,complete,/,
    );
    await api.engine.shutdown.mutate();
  },
);

test('a bad scan is refused with status 2, and takes no run', async () => {
  const data = scratchFolder();
  const words = ['--set', 'dut.threshold=0.71V', '--vary', 'hv.voltage=-80V:-100V:10V', '--duration', '1s'];
  const beyond = await runCommand(data, 'scan', ...words);
  expect(beyond).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('hv.voltage') });
  expect((await runCommand(data, 'get', 'dut.threshold')).stdout).toContain('0.73');
  const bare = await runCommand(data, 'scan', ...VARY, '--duration', '2');
  expect(bare).toMatchObject({ status: 2, stderr: expect.stringContaining('--duration: "2" has no unit') });
});
