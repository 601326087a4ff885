import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, liveEngine } from '../live-engine.fixture.js';
import { withChanges } from '../setup-control.js';
import { encodeMgp } from '../../formats/na62/mgp.js';
import { PRIMITIVE, readMtp } from '../../formats/na62/mtp.js';
import { loadSetup, parseSetup } from '../../setup/load-setup.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { livePipeline } from '../../pipelines/live-pipelines.js';
import { Thread } from '../../runtime/thread.js';
import { SourceBank } from '../../simulation/sources/source-bank.js';
import { sleepMs } from '../../runtime/clock.js';
import { CpuBackend } from '../../dataplane/backends/cpu-backend.js';
import { LinkRings } from '../../dataplane/rings/link-rings.js';
import { ReceiverPool } from '../../dataplane/receive/receiver-pool.js';
import { ReconstructionRun } from './reconstruction-run.js';

const BOARDS = ['jura0', 'jura1', 'saleve0', 'saleve1'];
const QUICK = { 'pipeline.finder': 'crawford', 'pipeline.trigger': 'level0', 'simulation.spill_off': '0s' };
const changesOf = (values) => Object.entries({ ...QUICK, ...values }).map(([path, value]) => ({ path, value }));

/** The data path without run control: real sockets and receiving threads, and the trigger on this thread. */
async function richTrigger(values, decisionPort, backend = new CpuBackend()) {
  const setup = withChanges(loadSetup('na62-rich'), changesOf(values));
  const transport = { datagrams: 'main/formats/na62/mgp-link-format.js' };
  const receivers = new ReceiverPool(
    BOARDS.map((device) => ({ device, format: 'mgp', transport, host: '127.0.0.1', port: 0, sources: [device] })),
  );
  const ring = LinkRings.allocate(BOARDS.length, { analysisBytes: 2 ** 22, recordingBytes: 0 });
  const ports = await receivers.listen();
  await receivers.start({ run: 1, rings: ring.memory, isRecorded: false });
  const task = { setup, packets: ring.memory, decisionsTo: { host: '127.0.0.1', port: decisionPort } };
  const run = new ReconstructionRun(task, backend, undefined);
  await run.prepare();
  const ended = run.run();
  const end = () => (ring.close(), ended);
  onTestFinished(() => Promise.all([end(), receivers.terminate()]));
  return { setup, ports, end, status: () => run.trigger.status() };
}

/** Sends ten events. The decisions come in afterwards, and are all there once `finish` has resolved. */
async function decisionsFor(values, boards) {
  const decisions = [];
  const socket = createSocket('udp4', (bytes) =>
    bytes.length === 0 ? socket.emit('marker') : readMtp(bytes, (timestamp, id) => decisions.push({ timestamp, id })),
  );
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  onTestFinished(() => socket.close());
  const { ports, status, end } = await richTrigger(values, socket.address().port);
  const ten = encodeMgp(Array.from({ length: 10 }, (_, event) => ({ timestamp: 1000 + event, channels: [event] })));
  for (const board of boards) socket.send(ten, ports[board], '127.0.0.1');
  await eventually(() => status().events).toBe(10);
  const finish = async () => {
    await end();
    // The run has sent all that it will, and on loopback a later datagram does not overtake that.
    socket.send('', socket.address().port, '127.0.0.1');
    await once(socket, 'marker');
  };
  return { decisions, finish };
}

test.each([
  ['every link', BOARDS, '10s'],
  ['three links, the fourth dead', BOARDS.slice(1), '300ms'],
])('ten events on %s and then silence give ten decisions', async (_, boards, timeout) => {
  const { decisions } = await decisionsFor({ 'trigger.deadline': '100s', 'pipeline.link_timeout': timeout }, boards);
  await eventually(() => decisions).toEqual(
    Array.from({ length: 10 }, (_, event) => ({ timestamp: 1000 + event, id: PRIMITIVE.valid })),
  );
});

test.each([
  ['accept', PRIMITIVE.accepted],
  ['reject', 0],
])('with the late policy "%s", a late decision follows it and is marked', async (policy, bit) => {
  const { decisions } = await decisionsFor({ 'trigger.deadline': '0.01ms', 'pipeline.late_policy': policy }, BOARDS);
  await eventually(() => decisions.map(({ id }) => id)).toEqual(
    new Array(10).fill(PRIMITIVE.valid | PRIMITIVE.late | bit),
  );
});

test.each([
  ['a parasitic trigger decides, and sends nothing', 'true', 0],
  ['any other has sent every decision by the end of its run', 'false', 10],
])('%s', async (_, parasitic, sent) => {
  const { decisions, finish } = await decisionsFor({ 'pipeline.parasitic': parasitic }, BOARDS);
  await finish();
  expect(decisions).toHaveLength(sent);
});

test('with the back end stalled for 20 ms, every miss counted inside is seen outside', async () => {
  const meter = new Thread('main/simulation/sources/decision-meter.worker.js');
  const backend = new CpuBackend();
  const [run, stalls] = [backend.run.bind(backend), { batches: 0 }];
  backend.run = (batch) => (++stalls.batches === 20 && sleepMs(20), run(batch));
  const values = {
    'trigger.deadline': '10ms',
    'trigger.batch_timer': '1ms',
    'simulation.packet_period': '1ms',
    'pipeline.link_timeout': '10s',
  };
  const { setup, ports, status } = await richTrigger(values, await meter.call('listen', 0), backend);
  const bank = new SourceBank(setup, BOARDS);
  onTestFinished(() => Promise.all([bank.close(), meter.terminate()]));
  await bank.prepare();
  bank.onStart = (plan) => meter.call('start', plan);
  BOARDS.forEach((board, source) => bank.start(source, 1, ports[board]));
  await eventually(() => stalls.batches).toBeGreaterThan(40);
  bank.stop();
  await eventually(() => bank.isRunning).toBe(false);
  await eventually(async () => (await meter.call('report'))[0]).toBe(bank.count(0, 'events'));

  const [, , markedLate, seenLate, markedButInTime, , , , maxMs] = await meter.call('report');
  expect(status().deadlineMisses).toBeGreaterThan(0);
  expect([markedLate, markedButInTime]).toEqual([status().deadlineMisses, 0]);
  expect(seenLate).toBeGreaterThanOrEqual(markedLate);
  expect(maxMs).toBeGreaterThan(20);
});

test('the preset records and decides every event, alarms on a dead link, and replays to the same figures', async () => {
  const engine = await liveEngine({ setup: null });
  const values = { 'simulation.fine_time': 'true', 'pipeline.link_timeout': '1s', 'alarms.silent_plane': '0.5s' };
  await engine.api.setups.load.mutate({ source: { name: 'na62-rich' }, changes: changesOf(values) });
  await engine.command('take-data');
  await eventually(() => engine.api.control.event.query()).toMatchObject({ kind: 'rich' });
  await engine.inject({ kind: 'lost-packets', source: 'jura1', share: 1 });
  await eventually(engine.alarms).toContain('silent-source/jura1');
  const { status, acquisition, files } = await engine.stop();

  const { particles, sources } = await engine.truth();
  expect([status, acquisition.trigger.events]).toEqual(['incomplete', particles]);
  expect(acquisition.sources.map(({ recorded, lost }) => [recorded, lost])).toEqual(
    sources.map(({ packets, lostPackets }) => [packets - lostPackets, lostPackets]),
  );
  const readings = async () => (await engine.snapshot()).devices.flatMap((device) => device.readings);
  await eventually(async () => (await readings()).find(({ path }) => path === 'l0tp.decisions').value).toBe(particles);

  const { id } = await engine.api.analysis.start.mutate({
    source: { kind: 'run', rawPath: `${engine.root}/${files[0]}` },
  });
  const replayed = async () => (await engine.api.analysis.get.query({ id })).snapshot;
  await eventually(async () => (await replayed())?.phase).toBe('complete');
  expect((await replayed()).figures).toEqual(acquisition.figures);
});

test('a cut changes during a run, and the replay changes it at the same event', async () => {
  const engine = await liveEngine({ setup: null });
  const values = {
    'pipeline.trigger': 'rings',
    'pipeline.selection': 'ring-count',
    'pipeline.min_rings': '8',
    'pipeline.link_timeout': '10s',
  };
  await engine.api.setups.load.mutate({ source: { name: 'na62-rich' }, changes: changesOf(values) });
  await engine.command('take-data');
  const accepted = ({ figures }) => figures.find(({ id }) => id === 'condition.accepted')?.value;
  const acceptedLive = async () => accepted((await engine.snapshot()).acquisition);
  await eventually(acceptedLive).toBe(0);
  await engine.set({ 'pipeline.min_rings': '0' });
  await eventually(acceptedLive).toBeGreaterThan(0);
  const { acquisition, files } = await engine.stop();

  const { id } = await engine.api.analysis.start.mutate({
    source: { kind: 'run', rawPath: `${engine.root}/${files[0]}` },
  });
  const replayed = async () => (await engine.api.analysis.get.query({ id })).snapshot;
  await eventually(async () => (await replayed())?.phase).toBe('complete');
  expect(accepted(await replayed())).toBe(accepted(acquisition));
});

test("a setup's channel map replaces the built-in lattice, and a faulty one is refused", () => {
  const withMap = (rows) => {
    const folder = scratchFolder();
    writeFileSync(join(folder, 'map.csv'), `ro_channel,flange,x_mm,y_mm\n${rows}\n`);
    const text = loadSetup('na62-rich').text.replace('kind = "rich"', 'kind = "rich"\nchannel_map = "map.csv"');
    return parseSetup(text, { folder });
  };
  const { conditions } = livePipeline(withMap('1,0,130,20')).createGpuProgram();
  expect([...new Float32Array(conditions.buffer, 8, 2)]).toEqual([3, 20]);
  expect(() => withMap('5000,0,130,20')).toThrow('map.csv, line 2');
});
