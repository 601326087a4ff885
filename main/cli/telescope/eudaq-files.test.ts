import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { encodeEvent } from '../../formats/eudaq/event.js';
import { niBlocks } from '../../simulation/eudaq/ni-encoder.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { runCommand } from '../cli.fixture.js';

test('a file that is cut short gives the result so far, the byte, and exit status 2', async () => {
  const folder = scratchFolder();
  const events = [0, 1, 2].map((trigger) =>
    encodeEvent({ description: 'NiRawDataEvent', trigger, blocks: niBlocks(Array(6).fill([300_000]), trigger, 0) }),
  );
  writeFileSync(join(folder, 'cut.raw'), Buffer.concat(events).subarray(0, -10));
  const { status, stdout, stderr } = await runCommand(
    folder,
    ...'replay cut.raw --setup eudet-telescope --backend cpu --json'.split(' '),
  );
  expect([status, JSON.parse(stdout).tracks]).toEqual([2, 2]);
  expect(stderr).toContain(`2 whole events come before, up to byte ${2 * events[0].length}`);
});

test.runIf(process.env.BEAMDESK_LONG)(
  'a run of stand-in producers, exported as .raw, gives its tracks again; cut short, those before the cut',
  async () => {
    const folder = scratchFolder();
    const beamdesk = async (line: string) => {
      const { stdout, ...ended } = await runCommand(folder, ...line.split(' '), '--backend', 'cpu', '--json');
      return { ...ended, result: JSON.parse(stdout || 'null') };
    };
    const patient = '--set run.drain_timeout=20s --set eudaq.patience=20s';
    const { result: run } = await beamdesk(`run --setup eudet-telescope --duration 1s ${patient}`);
    expect([run.status, run.tracks > 0]).toEqual(['complete', true]);
    await beamdesk('export events 1 --format raw --out run.dat');
    const { status, result } = await beamdesk('replay run.dat --setup eudet-telescope');
    expect([status, result.tracks, result.planes]).toEqual([0, run.tracks, run.planes]);

    const bytes = readFileSync(join(folder, 'run.dat'));
    writeFileSync(join(folder, 'cut.dat'), bytes.subarray(0, -10));
    const cut = await beamdesk('analyze telescope --geometry eudet-telescope cut.dat');
    expect([cut.status, cut.result.frames]).toEqual([2, run.frames - 1]);
    expect(cut.stderr).toMatch(new RegExp(`cut.dat, byte \\d+: .* the file ends at byte ${bytes.length - 10}`));
  },
);
