// The level-0 path over real sockets: receivers, rings, the Vulkan back end, decisions and the recorder.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { richLiveSchema } from '../../../common/rich/rich-live.js';
import { RunInput } from '../../analysis/run-input.js';
import { runPass } from '../../analysis/runner.js';
import { CpuBackend } from '../../dataplane/backends/cpu-backend.js';
import { encodeMgp } from '../../formats/na62/mgp.js';
import { PRIMITIVE, readMtp } from '../../formats/na62/mtp.js';
import { readPackets } from '../../formats/raw/read-run.js';
import { EventReader, eventCount } from '../../pipelines/rich/building/event-reader.js';
import { loadSetup } from '../../setup/load-setup.js';
import { KaonGenerator } from '../../simulation/rich/generator.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { eventually } from '../live-engine.fixture.js';
import { withChanges } from '../setup-control.js';
import { unlikeHistograms } from './acquisition.fixture.js';
import { Acquisition } from './acquisition.js';

const HOST = '127.0.0.1';
const BOARDS = ['jura0', 'jura1', 'saleve0', 'saleve1'];
const PACKET_EVENTS = 20;
const SETTINGS = {
  'pipeline.finder': 'crawford',
  'pipeline.trigger': 'rings',
  'pipeline.selection': 'ring-count',
  'pipeline.min_rings': '1',
  'pipeline.link_timeout': '10s',
  'trigger.low_latency': 'true',
  'trigger.batch_timer': '0.04ms',
  'trigger.deadline': '500s',
};
/** Of hits, which are the same in any precision. */
const EXACT = ['hits', 'channels', 'spill'];

const generator = new KaonGenerator({ seed: 3, settings: richLiveSchema.parse({}) });
/** Two in three have no hit, and so are rejected. */
const DECAYS = Array.from({ length: 60 }, (_, event) =>
  event % 3 ? [] : generator.next('signal', 'accepted').channels,
);
const timestampOf = (event) => (2 ** 32 - 2000 + 5 * event) >>> 0;
const channelsOf = (event, board) => DECAYS[event % DECAYS.length].filter((channel) => channel >> 9 === board);
const range = (count) => [...Array(count).keys()];

async function startRun(values = {}, options = {}) {
  const changes = Object.entries({ ...SETTINGS, ...values }).map(([path, value]) => ({ path, value }));
  const setup = withChanges(loadSetup('na62-rich'), changes);
  const transport = { datagrams: 'main/formats/na62/mgp-link-format.js' };
  const links = BOARDS.map((device) => ({ device, format: 'mgp', transport, host: HOST, port: 0, sources: [device] }));
  const acquisition = await Acquisition.open({ links, backend: 'gpu', ...options });
  const decisions = [];
  const socket = createSocket('udp4', (bytes) => readMtp(bytes, (timestamp, id) => decisions.push({ timestamp, id })));
  onTestFinished(() => (socket.close(), acquisition.close()));
  await once(socket.bind(0, HOST), 'listening');
  const [rawPath, decisionsTo] = [join(scratchFolder(), 'run.mcap'), { host: HOST, port: socket.address().port }];
  await acquisition.startRun({ run: 1, setup, rawPath, startedAtMs: Date.now(), softwareVersion: '', decisionsTo });
  const sent = Object.fromEntries(BOARDS.map((board) => [board, 0]));
  let periods = 0;
  return {
    acquisition,
    decisions,
    rawPath,
    /** Returns once the packets have been received, so that no socket overflows. */
    async send(count, boards = [0, 1, 2, 3]) {
      for (const end = periods + count; periods < end; periods++) {
        for (const board of boards) {
          const events = range(PACKET_EVENTS).map((event) => PACKET_EVENTS * periods + event);
          const fragments = events.map((event) => ({
            timestamp: timestampOf(event),
            channels: channelsOf(event, board),
          }));
          socket.send(encodeMgp(fragments, board), acquisition.ports[BOARDS[board]], HOST);
          sent[BOARDS[board]]++;
        }
      }
      await eventually(() => acquisition.status().sources.map(({ received }) => received)).toEqual(Object.values(sent));
    },
    decided: () => eventually(() => decisions.length).toBe(PACKET_EVENTS * periods),
    async stop() {
      const stopped = await acquisition.stopRun({ sent, drainTimeoutMs: 60_000, reason: 'hand', isFaulty: false });
      const { trigger, recording } = stopped.final;
      for (const { received, passed, waiting, dropped } of [...trigger.accounts, ...recording.accounts]) {
        expect([waiting, Object.values(dropped).reduce((sum, count) => sum + count, passed)]).toEqual([0, received]);
      }
      await eventually(() => decisions.length).toBe(trigger.events);
      const drops = trigger.accounts.flatMap(({ dropped }) => Object.entries(dropped).filter(([, count]) => count > 0));
      return { ...stopped, trigger, dropped: Object.fromEntries(drops) };
    },
  };
}

/** On the CPU. Each event is its timestamp and its channels. */
async function replay(rawPath, overrides = {}) {
  const [reader, events] = [new EventReader(new Float32Array(4096)), []];
  const onResults = (input) => {
    for (let event = 0; event < eventCount(input); event++) {
      reader.open(input, event);
      events.push([reader.timestamp, range(reader.hitCount).map((hit) => (reader.readHit(hit), reader.channel))]);
    }
  };
  const pass = await new RunInput({ kind: 'run', rawPath, ...overrides }).createPass({});
  const { histograms } = await runPass(pass, { backend: new CpuBackend(), settings: { batchEvents: 77 }, onResults });
  return { histograms, events };
}

const whole = (event, boards = [0, 1, 2, 3]) => [
  timestampOf(event),
  boards.flatMap((board) => channelsOf(event, board)),
];
const unlikeExact = (ours, theirs) => unlikeHistograms(ours, theirs).filter((id) => EXACT.includes(id));

test('every event is decided in order across a wrap of the clock and a lost device, and the replay agrees', async () => {
  const run = await startRun();
  expect(run.acquisition.status().trigger.backend).toMatchObject({ kind: 'gpu', api: 'vulkan' });
  await run.send(30);
  await run.decided();
  // Batches are under way, or in the GPU's sums alone, when it goes.
  await Promise.all([run.send(15), run.acquisition.loseGpu()]);
  await run.send(15);
  const { status, final, trigger, dropped } = await run.stop();

  expect([status, dropped, trigger.events, trigger.backend.kind]).toEqual(['complete', {}, 1200, 'cpu']);
  expect(final.conditions.map(({ code }) => code)).toEqual(['gpu-lost']);
  expect(final.socketDrops).toEqual(BOARDS.map((device) => ({ device, packets: 0 })));
  expect(run.decisions.map(({ timestamp }) => timestamp)).toEqual(range(1200).map(timestampOf));
  const accepted = range(1200).filter((event) => run.decisions[event].id & PRIMITIVE.accepted);
  expect([accepted.length > 200, accepted.filter((event) => event % 3)]).toEqual([true, []]);
  const replayed = await replay(run.rawPath);
  expect(replayed.events).toEqual(range(1200).map((event) => whole(event)));
  expect(unlikeExact(run.acquisition.histograms, replayed.histograms)).toEqual([]);
});

test('a link that dies and returns costs only its own hits, and the replay gives up on it where the run did', async () => {
  const run = await startRun({ 'pipeline.link_timeout': '30ms' });
  for (const boards of [
    [0, 1, 2, 3],
    [0, 2, 3],
    [0, 1, 2, 3],
  ]) {
    await run.send(5, boards);
    await run.decided();
  }
  const { trigger, dropped } = await run.stop();
  const replayed = await replay(run.rawPath);
  // On a busy machine a live link may be late too, and that must replay just the same.
  const late = dropped['after its event was closed'] ?? 0;
  expect([trigger.events, trigger.accounts[2].passed + late]).toEqual([300, 1100]);
  expect(unlikeExact(run.acquisition.histograms, replayed.histograms)).toEqual([]);
  const deadHits = replayed.events.slice(100, 200).flatMap(([, channels]) => channels.filter((it) => it >> 9 === 1));
  expect([replayed.events.length, deadHits]).toEqual([300, []]);
});

test('a ring overrun is counted, decisions go on after it, and the recording has every packet', async () => {
  const run = await startRun({ 'pipeline.link_timeout': '20ms' }, { analysisRingBytes: 4096 });
  await run.send(40);
  const before = await eventually(() => run.decisions.length)
    .toBeGreaterThan(0)
    .then(() => run.decisions.length);
  await eventually(
    async () => (await run.send(1), run.decisions.at(-1).timestamp - timestampOf(800)) | 0,
  ).toBeGreaterThanOrEqual(0);
  const { status, final, trigger, dropped } = await run.stop();
  const packets = final.sources.reduce((sum, { received }) => sum + received, 0);
  expect([status, trigger.accounts[0].received, [...readPackets(run.rawPath)].length]).toEqual([
    'complete',
    packets,
    packets,
  ]);
  expect(dropped['ring full']).toBeGreaterThan(0);
  expect(trigger.events).toBeGreaterThan(before);
});

test('triggered recording keeps the accepted events whole, and an unbiased sample that a replay can tell', async () => {
  const run = await startRun({ 'recording.keep': 'triggered', 'recording.prescale': '10' });
  await run.send(30);
  const { status, final } = await run.stop();
  const accepted = range(600).filter((event) => run.decisions[event].id & PRIMITIVE.accepted);
  const [stored, sample] = [await replay(run.rawPath), await replay(run.rawPath, { unbiasedOnly: true })];
  expect(status).toBe('complete');
  expect(stored.events).toEqual(expect.arrayContaining([...accepted.map((event) => whole(event)), ...sample.events]));
  expect(sample.events.length).toSatisfy((count) => count > 40 && count < 80);
  // On a busy machine the recorder may tire of waiting, and keep everything; it then says so.
  const hasGivenUp = final.conditions.some(({ code }) => code === 'recording-everything');
  expect(hasGivenUp || stored.events.length <= accepted.length + sample.events.length).toBe(true);
});
