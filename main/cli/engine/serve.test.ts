import { expect, onTestFinished, test } from 'vitest';
import { connect, servedCampaign } from '../../api/served-campaign.fixture.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { runCommand, startCommand } from '../cli.fixture.js';

async function firstLine({ output }) {
  await expect.poll(() => output.stdout, { timeout: 60_000 }).toContain('\n');
  return output.stdout.trim();
}

test('a second serve names the first, and a killed engine leaves the folder free', async () => {
  const data = scratchFolder();
  const first = startCommand(data, 'serve');
  const url = await firstLine(first);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=[\w-]{43}$/);
  expect(await runCommand(data, 'serve')).toMatchObject({ status: 0, stdout: `${url}\n` });

  first.child.kill('SIGKILL');
  await first.ended;
  const next = startCommand(data);
  expect(await firstLine(next)).not.toBe(url);
  expect(next.output.stderr).toContain('served to a browser');
  next.child.kill('SIGINT');
  expect((await next.ended).status).toBe(0);
});

test('a detached engine outlives its starter until it is shut down', async () => {
  const data = scratchFolder();
  onTestFinished(async () => void (await runCommand(data, 'shutdown')));
  const address = JSON.parse((await runCommand(data, '--json', 'serve', '--detach', '--backend', 'cpu')).stdout);
  expect(await connect(address).api.engine.info.query()).toMatchObject({ pid: address.pid, backend: 'cpu' });
  expect(await runCommand(data, 'shutdown', '--json')).toMatchObject({ status: 0, stdout: '{"was_running":true}\n' });
  await expect(connect(address).api.engine.info.query()).rejects.toThrow('No connection');
});

test.each([[[]], [['--detach']]])('a port in use is bad input for serve %j', async (words) => {
  const { port } = new URL((await servedCampaign()).address.url);
  const result = await runCommand(scratchFolder(), 'serve', '--port', port, ...words);
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('another --port') });
});

test('commands that start at once on a new folder all succeed', async () => {
  const data = scratchFolder();
  const results = await Promise.all([1, 2, 3, 4].map(() => runCommand(data, 'analyses', '--json')));
  expect(results).toEqual(results.map(() => ({ status: 0, stdout: '[]\n', stderr: '' })));
});
