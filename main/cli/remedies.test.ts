import { spawnSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { joinEngine } from '../api/join-engine.js';
import { Ownership } from '../api/ownership.js';
import { CampaignFolder } from '../campaign/store/campaign-folder.js';
import { scratchFolder } from '../test-data.fixture.js';
import { runCommand } from './cli.fixture.js';

test('an engine that cannot be reached is named by its process', async () => {
  const folder = new CampaignFolder(scratchFolder());
  const ownership = Ownership.claim(folder);
  onTestFinished(() => ownership.release());
  let nowMs = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => (nowMs += 60_000));
  await expect(joinEngine(folder)).rejects.toThrow(/another beamdesk command.*find its process/);
  // Nothing listens on port 0.
  ownership.publish({ url: 'http://127.0.0.1:0', token: 'x', pid: 4321 });
  await expect(joinEngine(folder)).rejects.toThrow(/It is process 4321.*kill.* 4321/);
});

test('on a full disk, commands say so', async (context) => {
  const root = scratchFolder();
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=4m', 'none', root]).status !== 0) {
    context.skip('this needs the right to mount a small file system');
  }
  onTestFinished(() => void spawnSync('umount', ['--lazy', root]));
  expect((await runCommand(root, 'runs')).status).toBe(0);
  expect(() => writeFileSync(join(root, 'filler'), Buffer.alloc(2 ** 23))).toThrow('ENOSPC');
  for (const words of [['serve', '--detach'], ['ramp-down']]) {
    expect(await runCommand(root, ...words)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/disk of .* is full/),
    });
  }
  rmSync(join(root, 'filler'));
  expect((await runCommand(root, 'runs')).status).toBe(0);
});
