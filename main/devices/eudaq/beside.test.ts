import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { eventually, liveEngine } from '../../control/live-engine.fixture.js';
import { dial, parseAddress } from '../../protocols/eudaq/connection.js';
import { adeniumEvent, LIST_SCRIPT, listEvent, range } from '../../formats/eudaq/eudaq.fixture.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { freePort, LOOPBACK, savedAs, setupWith } from './eudaq.fixture.js';
import { ControlServer } from './control-server.js';

const events = (run: number, ...triggers: number[]) => triggers.map((trigger) => adeniumEvent(500, { run, trigger }));

it("tracks a collector's sample as a monitor, through the other run control's runs", async () => {
  const port = await freePort();
  const euRun = await ControlServer.open(LOOPBACK, port, 0);
  onTestFinished(() => euRun.close());
  const daq = await liveEngine({ setup: setupWith(`kind = "eudaq-monitor"\nport = ${port}`) });
  await eventually(() => euRun.components.map(({ section }) => section)).toEqual(['Monitor.beamdesk']);
  const [monitor] = euRun.components;
  for (const command of ['INIT', 'CONFIG', 'START'] as const)
    await monitor.command(command, '7', AbortSignal.timeout(30_000));
  const address = { host: LOOPBACK, port: parseAddress(monitor.status.tags._SERVER)!.port };
  const collector = await dial('DATA', address, { type: 'DataCollector', name: 'dc' });
  onTestFinished(() => void collector.socket.destroy());

  // A reset here must not be felt there.
  await daq.command('reset');
  await daq.command('take-data');
  for (const event of [...events(7, 10, 20, 30), ...events(8, 0, 10)]) collector.send(event);
  await daq.untilTracks(5);
  expect(await daq.stop()).toMatchObject({
    status: 'complete',
    acquisition: { conditions: [], sources: [{ recorded: 5 }] },
  });
  expect([euRun.components[0] === monitor, monitor.state, collector.socket.destroyed]).toEqual([
    true,
    'running',
    false,
  ]);
});

it('follows the newest file of a folder as it grows, and then the next', async () => {
  const folder = scratchFolder();
  const [first, second] = [Buffer.concat(events(1, 0, 1, 2, 3)), Buffer.concat(events(2, 0, 1, 2))];
  writeFileSync(join(folder, 'run0.raw'), events(0, 0)[0]);
  writeFileSync(join(folder, 'run1.raw'), first.subarray(0, first.length / 2 + 20));
  const daq = await liveEngine({ setup: setupWith(`kind = "eudaq-file"\npath = ${JSON.stringify(folder)}`) });
  await daq.command('take-data');
  await daq.untilTracks(2);
  appendFileSync(join(folder, 'run1.raw'), first.subarray(first.length / 2 + 20));
  writeFileSync(join(folder, 'run2.raw'), Buffer.concat([second, Buffer.from('rubbish')]));
  await daq.untilTracks(7);
  await eventually(async () => (await daq.snapshot()).devices[0].conditions[0]?.what).toContain(
    `run2.raw, byte ${second.length}: no EUDAQ2 raw event`,
  );
  expect(await daq.stop()).toMatchObject({
    status: 'complete',
    acquisition: { summary: { tracks: 7 }, sources: [{ recorded: 7 }] },
  });
});

it("tracks a followed file without triggers, by its hits' times", async () => {
  const path = join(scratchFolder(), 'run.raw');
  const ofPlane = (plane: number) =>
    listEvent(
      range(5).map((particle) => [plane, 500, 200, 1e6 * particle + (plane === 2 ? 7000 : 0)]),
      { description: `P${plane}` },
    );
  writeFileSync(path, Buffer.concat(range(3).map(ofPlane)));
  const script = LIST_SCRIPT.replace(`'List'`, `['P0', 'P1', 'P2']`).replace(`'pixel'`, `'Adenium'`);
  const keys = `path = ${JSON.stringify(path)}\ndecoders = [${savedAs('list.js', script)}]\ntriggerless = true`;
  const daq = await liveEngine({
    setup: setupWith(`kind = "eudaq-file"\n${keys}\n[devices.eudaq.time_offsets]\nP2 = "1us"`),
  });
  await daq.set({ 'eudaq.time_offsets': '{ P2 = "-7us" }' });
  await daq.command('take-data');
  await daq.untilTracks(5);
  expect(await daq.stop()).toMatchObject({ status: 'complete', acquisition: { conditions: [] } });
});
