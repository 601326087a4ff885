import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { presetWith, until } from '../../simulation/mupix/rig.fixture.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { runCommand, startCommand } from '../cli.fixture.js';
import { readFaultText } from './fault-text.js';

function setupFile(changes: Record<string, string>): string {
  const path = join(scratchFolder(), 'setup.toml');
  writeFileSync(path, presetWith(changes).text);
  return path;
}

/** Empty if the instrument turns us away. */
async function identity(port: number): Promise<string> {
  const socket = connect(port, '127.0.0.1');
  socket.write('*IDN?\n');
  const [reply] = await Promise.race([once(socket, 'data'), once(socket, 'end')]).catch(() => []);
  socket.destroy();
  return String(reply ?? '');
}

test('emulate prints its addresses, obeys flags and lines, refuses a port in use, and ends on Ctrl-C', async () => {
  const flags = ['--setup', 'mupix-desy', '--free-ports', '--json', '--fault', 'cut-link device=hv'];
  const { child, output, ended } = startCommand(scratchFolder(), 'emulate', ...flags);
  await until(() => output.stdout.endsWith('\n'));
  const { devices } = JSON.parse(output.stdout) as { devices: { name: string; port: number }[] };
  const { port } = devices.filter(({ name }) => name === 'hv')[0];
  expect(await identity(port)).toBe('');
  child.stdin.end('beam-los\nclear cut-link\n');
  await until(() => output.stderr.includes('Cleared'));
  expect(output.stderr).toContain('Did you mean "beam-loss"?');
  expect(await identity(port)).toContain('MODEL 2450');

  const second = await runCommand(scratchFolder(), 'emulate', '--setup', setupFile({ 'hv.port': String(port) }));
  expect([second.status, second.stderr]).toEqual([2, expect.stringContaining(`127.0.0.1:${port} is in use`)]);
  child.kill('SIGINT');
  expect((await ended).status).toBe(0);
});

test('emulate refuses any host but its own', async () => {
  const path = setupFile({ 'hv.host': '127.0.0.2' });
  const { status, stderr } = await runCommand(scratchFolder(), 'emulate', '--setup', path);
  expect([status, stderr]).toEqual([2, expect.stringContaining('hv.host: emulators listen on 127.0.0.1 only')]);
});

test('a fault is written with units', () => {
  expect(readFaultText('hot-pixel plane=dut row=7 rate=2kHz ignores_mask=true')).toEqual({
    kind: 'hot-pixel',
    plane: 'dut',
    row: 7,
    rateHz: 2000,
    ignoresMask: true,
  });
  expect(() => readFaultText('hot-pixel colum=3')).toThrow('Did you mean "column"?');
  expect(() => readFaultText('hot-pixel dut')).toThrow('name=value');
  expect(() => readFaultText('knocked-plane x=3V')).toThrow('knocked-plane x');
});
