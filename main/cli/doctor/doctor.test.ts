import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { QUICK_SETUP, setupFile } from '../../control/live-engine.fixture.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { runCommand } from '../cli.fixture.js';
import { diskFinding, gpuFinding, socketBufferFinding, socketsFinding } from './findings.js';

test.each([
  [gpuFinding({ adapter: 'SwiftShader', software: true }, 'No driver'), 'warning', /Vulkan/],
  [socketsFinding(false, 'linux', false), 'warning', /include=optional/],
  [socketBufferFinding(212_992, 'linux'), 'warning', /net\.core\.rmem_max=/],
  [diskFinding('/data', { freeB: 1e12, type: 0x6969 }, 2e8), 'error', /local disk/],
  [diskFinding('/data', { freeB: 1e8, type: 0xef53 }, 2e8), 'error', /Free some space/],
  [diskFinding('/data', { freeB: 1e9, type: 0xef53 }, 2e8), 'warning', /Free some space/],
])('$text', (finding, status, remedy) => {
  expect(finding).toMatchObject({ status, remedy: expect.stringMatching(remedy) });
});

test("doctor reports on everything, and fails on a setup's port that another program holds", async () => {
  const holder = createSocket('udp4');
  await once(holder.bind(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void holder.close());
  const { port } = holder.address();
  const setup = setupFile(QUICK_SETUP.replace('kind = "mupix-readout"', `$&\ndata_port = ${port}`));
  const { status, stdout } = await runCommand(scratchFolder(), 'doctor', '--json', '--setup', setup);
  const findings = JSON.parse(stdout);
  expect(status).toBe(1);
  expect(findings.map(({ check }) => check)).toEqual(
    expect.arrayContaining(['GPU', 'WebGPU', 'Vulkan', 'Sockets', 'Socket buffers', 'Disk', 'Port']),
  );
  expect(findings.filter((finding) => finding.status === 'error')).toMatchObject([
    { text: expect.stringContaining(`${port} for the data of readout is in use`) },
  ]);
});
