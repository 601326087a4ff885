import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { eventually, liveEngine } from '../../control/live-engine.fixture.js';
import { type Behaviour, Component } from '../../protocols/eudaq/component.js';
import { parseAddress } from '../../protocols/eudaq/connection.js';
import { adeniumEvent, LIST_SCRIPT, listEvent, range } from '../../formats/eudaq/eudaq.fixture.js';
import { encodeEvent, parseEvent } from '../../formats/eudaq/event.js';
import { FieldWriter } from '../../formats/eudaq/fields.js';
import { exportEudaqRun } from '../../formats/eudaq/export-run.js';
import { LEVEL } from '../../protocols/eudaq/messages.js';
import { parseSetup } from '../../setup/load-setup.js';
import { findParameters, withParameter } from '../../setup/parameters.js';
import { sampleData } from '../../test-data.fixture.js';
import { freePort, LOOPBACK, savedAs, setupWith } from './eudaq.fixture.js';

const CONF = `[RunControl]
EUDAQ_CTRL_PRODUCER_LAST_START = tlu
EUDAQ_CTRL_PRODUCER_FIRST_STOP = tlu
[Producer.tlu]
trigMaskLo = 0x02
[Producer.pd0]
EUDAQ_DC = dc
level = 0.50
[DataCollector.dc]
EUDAQ_MN = mon`;

const setupAt = (port: number, conf = CONF, more = '') =>
  setupWith(`kind = "eudaq-run-control"\nport = ${port}\nconfig_file = ${savedAs('test.conf', conf)}\n${more}`);

/** Components that note what they are told. */
async function telescope(conf = CONF, more = '') {
  const port = await freePort();
  const daq = await liveEngine({ setup: setupAt(port, conf, more) });
  const steps: string[] = [];
  const configs: Record<string, Record<string, string>> = {};
  const join = (type: string, name: string, behaviour: Partial<Behaviour> = {}) => {
    const component: Component = new Component(
      { type, name },
      { host: LOOPBACK, port },
      {
        configure(own, shared) {
          steps.push(`configure ${name}`);
          configs[name] = Object.fromEntries([...shared, ...own]);
        },
        start: () => void steps.push(`start ${name}`),
        stop: () => void (component.state === 'running' && steps.push(`stop ${name}`)),
        tags: () => ({ EventN: '0', _SERVER: `tcp://${name.length}` }),
        ...behaviour,
      },
    );
    onTestFinished(() => component.close());
    return component;
  };
  const connected = async () => (await daq.snapshot()).devices.filter(({ isConnected }) => isConnected).length - 1;
  return { daq, steps, configs, join, connected };
}

it("makes the .conf file's keys parameters, and refuses others", () => {
  const setup = parseSetup(setupAt(44_000));
  expect(setup.devices[0].settings.host).toBe(LOOPBACK);
  expect(findParameters(setup, 'eudaq.tlu.trigMaskLo')).toMatchObject([{ type: 'text', value: '0x02' }]);
  expect(findParameters(withParameter(setup, 'eudaq.pd0.level', '0.25'), 'eudaq.pd0.level')).toMatchObject([
    { type: 'number', value: 0.25, default: 0.5 },
  ]);
  expect(() => parseSetup(setupAt(44_000, CONF, 'pd0.levl = 1'))).toThrow('eudaq.pd0.levl: unknown key. Try level');
  expect(() => withParameter(setup, 'eudaq.tlu.trigMaskLo', '1\n[Producer.x]')).toThrow('one line');
  expect(() => parseSetup(setupAt(44_000, '[RunControl]'))).toThrow('it names no producer');
  expect(() => parseSetup(setupAt(44_000, CONF, `decoders = [${savedAs('my.js', '\n(')}]`))).toThrow('my.js, line 2');
  expect(() => withParameter(setup, 'p0.threshold', '1V')).toThrow('unknown parameter');
});

it('configures, starts and stops components in order, and keeps them through a reset', async () => {
  const { daq, steps, configs, join, connected } = await telescope();
  const [tlu] = [
    join('Producer', 'tlu'),
    join('Producer', 'pd0'),
    join('DataCollector', 'dc'),
    join('Monitor', 'mon'),
    join('Producer', 'stranger'),
  ];
  await eventually(connected).toBe(5);
  expect((await daq.takeRun()).status).toBe('complete');
  expect(steps.splice(0).slice(4).join(', ')).toBe(
    'start mon, start dc, start pd0, start tlu, stop tlu, stop pd0, stop dc, stop mon',
  );
  expect(configs.pd0).toMatchObject({
    EUDAQ_DC: 'dc,beamdesk',
    'DataCollector.dc': 'tcp://127.0.0.1:2',
    level: '0.50',
  });
  expect(configs.dc['Monitor.mon']).toBe('tcp://127.0.0.1:3');
  expect(await daq.alarms()).toEqual(['unexpected-producer/stranger']);

  await daq.set({ 'eudaq.pd0.level': 0.75 });
  expect([steps, configs.pd0.level]).toEqual([['configure pd0'], '0.75']);
  tlu.log(LEVEL.warning, 'The clock is not locked');
  await eventually(() => daq.api.log.list.query({})).toContainEqual(
    expect.objectContaining({ level: 'warning', source: 'tlu', text: 'The clock is not locked' }),
  );
  await daq.command('reset');
  await eventually(connected).toBe(5);
  expect(tlu.state).toBe('stopped');
});

it('names a producer that is absent, fails or dies, and takes it back without a restart', async () => {
  const { daq, join, connected } = await telescope();
  join('Producer', 'tlu');
  await daq.set({ 'run.device_timeout': '2s' });
  await eventually(connected).toBe(1);
  await expect(daq.command('configure')).rejects.toThrow('nothing has connected as pd0');
  await daq.set({ 'run.device_timeout': '30s' });
  await daq.command('reset');
  let isBroken = true;
  const configure = () => {
    if (isBroken) throw new Error('no firmware');
  };
  const pd0 = join('Producer', 'pd0', { configure });
  await expect(daq.command('configure')).rejects.toThrow('pd0 failed at CONFIG: no firmware');
  isBroken = false;
  await daq.command('reset');
  await daq.command('take-data');

  pd0.close();
  await eventually(daq.alarms).toContain('link-lost/pd0');
  join('Producer', 'pd0');
  await eventually(daq.alarms).toContain('component-idle/pd0');
  expect(await daq.stop()).toMatchObject({ status: 'incomplete', problem: expect.stringContaining('pd0') });
  await daq.command('start');
  expect((await daq.stop()).status).toBe('complete');
});

it("records the bytes that EUDAQ's example producer sent, up to any damage, and exports them unchanged", async (context) => {
  const wire = readFileSync(sampleData(context, 'eudaq2', 'wire-from-data.bin'));
  const { daq, configs, join: joinAs } = await telescope('[Producer.pd0]');
  let bytes = wire;
  const start = () => {
    const { host, port } = parseAddress(configs.pd0['DataCollector.beamdesk'])!;
    connect(port, host)
      .on('error', () => {})
      .resume()
      .end(bytes);
  };
  joinAs('Producer', 'pd0', { start, tags: () => ({ EventN: '20' }) });
  const run = await daq.takeRun();
  expect(run).toMatchObject({
    status: 'complete',
    acquisition: { sources: [{ source: 'pd0', sent: 20, recorded: 20 }] },
  });
  expect(run.acquisition.conditions).toMatchObject([
    { code: 'no-decoder', what: '20 events of the kind "Ex0Raw" have no decoder.' },
  ]);
  const exported: Uint8Array[] = [];
  exportEudaqRun(join(daq.root, run.files[0]), (event) => exported.push(parseEvent(event).subEvents[0].bytes));
  // After the greeting's 30 bytes, each event takes 357 with its length.
  const sent = [...Array(20).keys()].map((event) => wire.subarray(34 + 357 * event, 30 + 357 * (event + 1)));
  expect(Buffer.concat(exported).equals(Buffer.concat(sent))).toBe(true);

  bytes = Buffer.from(wire).fill(0xff, 30 + 357 * 5, 34 + 357 * 5);
  await daq.set({ 'run.drain_timeout': '0.1s' });
  await daq.command('start');
  await eventually(async () => (await daq.snapshot()).acquisition.conditions.map(({ what }) => what).join()).toContain(
    'byte 1815: a message claims 4294967295 bytes',
  );
  expect(await daq.stop()).toMatchObject({
    status: 'incomplete',
    acquisition: { sources: [{ recorded: 5, lost: 15 }] },
  });
});

it('raises nothing for an offset, status events and numbers that only a script knows, and exports by them', async () => {
  const script = savedAs('list.js', LIST_SCRIPT.replace(`'pixel'`, `'Adenium'`));
  const more = `decoders = [${script}]\ntrigger_offsets = { tel = -1 }`;
  const { daq, configs, join: joinAs } = await telescope('[Producer.tel]\n[Producer.dut]', more);
  const status = encodeEvent({ description: 'Slow', tags: { Temperature: '21' } });
  const sent = {
    tel: range(4).map((n) => adeniumEvent(n, { trigger: n + 1, stream: 1 })),
    // A wrapper whose header has the same number each time.
    dut: range(4).map((n) =>
      encodeEvent({ description: 'List', trigger: 0, stream: 2, subEvents: [listEvent([], { tags: { n: `${n}` } })] }),
    ),
  };
  for (const [name, events] of Object.entries(sent)) {
    const start = () => {
      const { host, port } = parseAddress(configs[name]['DataCollector.beamdesk'])!;
      const wire = new FieldWriter().block(`OK EUDAQ DATA Producer ${name}`);
      for (const event of events.toSpliced(2, 0, status)) wire.block(event);
      connect(port, host)
        .on('error', () => {})
        .resume()
        .end(wire.finish());
    };
    joinAs('Producer', name, { start, tags: () => ({ EventN: '5' }) });
  }
  const run = await daq.takeRun();
  expect([run.status, run.acquisition.conditions]).toEqual(['complete', []]);
  const exported: unknown[] = [];
  exportEudaqRun(join(daq.root, run.files[0]), (event) => {
    const { subEvents, trigger } = parseEvent(event);
    if (subEvents[0].description !== 'Slow')
      exported.push([trigger, ...subEvents.map(({ bytes }) => Buffer.from(bytes))]);
  });
  expect(exported).toEqual(range(4).map((n) => [n, sent.tel[n], sent.dut[n]]));
});
