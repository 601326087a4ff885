// The threads of a run, fed through a real socket.
import { createSocket } from 'node:dgram';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { analysedShare, isSampled } from '../../../common/runs/sampling.js';
import { runCommand } from '../../cli/cli.fixture.js';
import { ReceiverPool } from '../../dataplane/receive/receiver-pool.js';
import { readRunSummary } from '../../formats/raw/read-run.js';
import { Thread } from '../../runtime/thread.js';
import { withParameter } from '../../setup/parameters.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { beamPackets, LINK, replay, SETUP, SOURCES, storedPackets, unlikeHistograms } from './acquisition.fixture.js';
import { Acquisition } from './acquisition.js';

/** Few enough for the smallest socket buffer. */
const BURST_PACKETS = 100;
const eventually = (read) => expect.poll(read, { timeout: 60_000 });
const socket = createSocket('udp4');
let shared: Acquisition;
let lastRun = 0;

beforeAll(async () => void (shared = await Acquisition.open({ links: [LINK], backend: 'cpu' })));
afterAll(() => shared.close().finally(() => socket.close()));

async function openOwn(options) {
  const acquisition = await Acquisition.open({ links: [LINK], backend: 'cpu', ...options });
  onTestFinished(() => acquisition.close());
  return acquisition;
}

async function startRun(acquisition, { periods = 20, setup = SETUP, firstSequence = 0 } = {}) {
  const [run, rawPath] = [++lastRun, join(scratchFolder(), 'run.mcap')];
  await acquisition.startRun({ run, setup, rawPath, startedAtMs: Date.now(), softwareVersion: 'test' });
  const sent = Object.fromEntries(SOURCES.map((source) => [source, periods]));
  const seen = () => {
    const { sources, malformedPackets } = acquisition.status();
    return sources.reduce(
      (sum, source) => sum + source.received + source.duplicates + source.otherRun,
      malformedPackets,
    );
  };
  async function send(packets) {
    for (let at = 0; at < packets.length; at += BURST_PACKETS) {
      const burst = packets.slice(at, at + BURST_PACKETS);
      const expected = seen() + burst.length;
      for (const bytes of burst) socket.send(bytes, acquisition.ports.readout, LINK.host);
      await eventually(seen).toBe(expected);
    }
  }
  const stop = (drainTimeoutMs = 30_000) =>
    acquisition.stopRun({ sent, drainTimeoutMs, reason: 'hand', isFaulty: false });
  return { run, rawPath, packets: beamPackets(run, periods, firstSequence), send, stop };
}

/** Also gives the thread that was asked to reconstruct the run. */
async function startRunWithThread(acquisition, options) {
  const { mock } = vi.spyOn(Thread.prototype, 'call');
  const run = await startRun(acquisition, options);
  return { ...run, thread: mock.contexts[mock.calls.findIndex(([method]) => method === 'run')] };
}

test('a run is stored byte for byte, and its replay equals online across a change of setting', async () => {
  const { rawPath, packets, send, stop } = await startRun(shared, { firstSequence: 2 ** 32 - 5 });
  await send(packets.slice(0, 50));
  await eventually(() => shared.status().summary.tracks).toBeGreaterThan(0);
  const event = { kind: 'setting', path: 'dut.mask', from: '[]', to: 'a row', by: 'test', atMs: 1 };
  const maskedPixels = Array.from({ length: 64 }, (_, at) => 19 * 32 + at);
  const planes = SETUP.planes.map((plane) => ({ ...plane, geometry: { ...plane.geometry, maskedPixels } }));
  shared.changeSetup({ ...SETUP, planes }, [event]);
  await eventually(() => readRunSummary(rawPath).changes[0]?.atEvent).toBeGreaterThan(0);
  await send(packets.slice(50));
  const { status, final } = await stop();

  expect(status).toBe('complete');
  expect(storedPackets(rawPath)).toEqual(packets);
  const stored = { status, setup: SETUP, events: [event], isClosed: true, sizeB: final.recording.bytes };
  expect(readRunSummary(rawPath)).toMatchObject({ ...stored, final: { sources: final.sources } });
  expect(final.summary.tracks).toBeGreaterThan(100);
  const replayed = await replay(rawPath);
  expect(replayed.summary).toEqual(final.summary);
  expect(unlikeHistograms(replayed.histograms, shared.histograms)).toEqual([]);
  const alwaysMasked = (await replay(rawPath, { masks: { dut: maskedPixels } })).summary.planes[2].maskedHits;
  expect(final.summary.planes[2].maskedHits).toSatisfy((hits) => hits > 0 && hits < alwaysMasked);
  await expect(replay(rawPath, { masks: { dot: [] } })).rejects.toThrow('"dot" is not among');

  const command = await runCommand(dirname(rawPath), 'replay', rawPath, '--json', '--backend', 'cpu');
  expect(JSON.parse(command.stdout)).toMatchObject({ tracks: final.summary.tracks, equals_online: true });
  expect(await runCommand(dirname(rawPath), 'replay', '9')).toMatchObject({ status: 2, stdout: '' });
});

test('lost, copied, late, foreign and malformed packets are each counted as what they are', async () => {
  const { run, rawPath, packets, send, stop } = await startRun(shared);
  const [lost, lostLast, late] = [packets[10], packets[95], packets[21]];
  const kept = [...packets.filter((packet) => ![lost, lostLast, late].includes(packet)), late];
  const unknownSource = packets[0].with(3, 9);
  await send([...kept, packets[2], packets[2], beamPackets(run - 1, 1)[3], Buffer.from('hello'), unknownSource]);
  expect(shared.status().sources.map((source) => source.lost)).toEqual([1, 0, 0, 0, 0]);
  const { status, problems, final } = await stop(100);

  const whole = { sent: 20, recorded: 20, lost: 0, unrecorded: 0, duplicates: 0, otherRun: 0 };
  const changes = [{ recorded: 18, lost: 2 }, {}, { duplicates: 2 }, { otherRun: 1 }, {}];
  expect(final).toMatchObject({ sources: changes.map((change) => ({ ...whole, ...change })), malformedPackets: 2 });
  expect([status, problems]).toEqual(['incomplete', ['plane0: 2 of 20 packets never arrived']]);
  expect(storedPackets(rawPath)).toEqual(kept);
  expect((await replay(rawPath)).notes).toEqual([`Run ${run} is incomplete.`, `${problems[0]}.`]);
});

test('a stuck sequence bit is named, and costs no packet', async () => {
  const { rawPath, packets, send, stop } = await startRun(shared);
  for (const packet of packets) if (packet[3] === 1) packet[8] &= ~4;
  await send(packets);
  const { status, final } = await stop();
  expect(final.conditions).toMatchObject([{ subject: 'plane1', what: expect.stringContaining('bit 2') }]);
  expect([status, storedPackets(rawPath)]).toEqual(['complete', packets]);
});

test('a stop waits for a packet that is still on its way', async () => {
  const { packets, send, stop } = await startRun(shared, { periods: 2 });
  await send(packets.slice(0, -1));
  const stopped = stop();
  await send(packets.slice(-1));
  expect((await stopped).status).toBe('complete');
});

test.each(['everything', 'triggered'])(
  'keeping %s, a dead reconstruction costs no packet, and the next run has one',
  async (keep) => {
    const { rawPath, packets, send, stop, thread } = await startRunWithThread(shared, {
      setup: withParameter(SETUP, 'recording.keep', keep),
    });
    await thread.worker.terminate();
    await send(packets);
    const { status, final } = await stop();
    expect(final.conditions.map(({ code }) => code)).toContain('reconstruction-dead');
    expect(analysedShare(final)).toBe(0);
    expect([status, storedPackets(rawPath)]).toEqual(['complete', packets]);

    const next = await startRun(shared, { periods: 4 });
    await next.send(next.packets);
    expect((await next.stop()).final).toMatchObject({ conditions: [], summary: { tracks: expect.toSatisfy(Boolean) } });
  },
);

test('an overloaded reconstruction counts what it drops, and the recording is complete', async () => {
  const { rawPath, packets, send, stop } = await startRun(await openOwn({ analysisRingBytes: 128 }));
  await send(packets);
  const { status, final } = await stop();
  const { received, passed, dropped } = final.trigger.accounts[0];
  expect([received, passed + dropped['ring full']]).toEqual([100, 100]);
  expect(passed).toBeLessThan(50);
  expect([status, storedPackets(rawPath)]).toEqual(['complete', packets]);

  expect([isSampled(final), final.figures[0]]).toMatchObject([true, { id: 'tracks', basis: 'sample' }]);
  const { planes, inGaps } = (await replay(rawPath)).summary;
  expect([planes.map(({ hits }) => hits), inGaps.frames]).toEqual([
    final.sources.slice(0, 4).map(({ hits }) => hits),
    0,
  ]);
});

test('a full disk is reported once, and the file holds exactly the packets that count as recorded', async () => {
  const acquisition = await openOwn({ maxFileB: Buffer.byteLength(JSON.stringify(SETUP)) + 10_000 });
  const failures = [];
  acquisition.on('recorder-failed', (message) => failures.push(message));
  const { rawPath, packets, send, stop } = await startRun(acquisition);
  await send(packets.slice(0, 10));
  await eventually(() => acquisition.status().recording.accounts[0].passed).toBe(10);
  await send(packets.slice(10));
  await eventually(() => failures.length).toBe(1);
  const { status, final } = await stop();

  const stored = storedPackets(rawPath);
  expect([status, failures]).toEqual(['incomplete', [expect.stringContaining('cannot be written')]]);
  expect(stored).toEqual(packets.slice(0, stored.length));
  const dropped = { 'write failed': 100 - stored.length };
  expect(final.recording.accounts[0]).toMatchObject({ received: 100, passed: stored.length, waiting: 0, dropped });
  expect(readRunSummary(rawPath).status).not.toBe('complete');
});

test('a crash with work on the GPU costs no packet; in the next run the shadow check agrees', async () => {
  const acquisition = await openOwn({ backend: 'gpu' });
  const crashing = await startRunWithThread(acquisition, { periods: 100 });
  const sending = crashing.send(crashing.packets);
  const { thread } = crashing;
  while ((await thread.call('report')).trigger.batchesInFlight === 0);
  // No call, so the thread throws where nothing catches it.
  thread.worker.postMessage(null);
  await sending;
  const crashed = await crashing.stop();
  expect(crashed.final.conditions.map(({ code }) => code)).toEqual(['reconstruction-dead']);
  expect([crashed.status, storedPackets(crashing.rawPath)]).toEqual(['complete', crashing.packets]);

  const setup = withParameter(SETUP, 'alarms.shadow_check_period', '10ms');
  const { packets, send, stop } = await startRun(acquisition, { setup });
  await send(packets);
  await eventually(() => acquisition.status().shadowCheck.batches).toBeGreaterThan(0);
  const { final } = await stop();
  expect(final).toMatchObject({
    shadowCheck: { disagreements: 0 },
    conditions: [],
    trigger: { backend: { kind: 'gpu' } },
  });
  expect(final.summary.tracks).toBeGreaterThan(100);
});

test('a run whose receivers do not start is closed, and the next one is whole', async () => {
  vi.spyOn(ReceiverPool.prototype, 'start').mockRejectedValueOnce(new Error('no socket'));
  const rawPath = join(scratchFolder(), 'failed.mcap');
  const failing = { run: ++lastRun, setup: SETUP, rawPath, startedAtMs: Date.now(), softwareVersion: 'test' };
  await expect(shared.startRun(failing)).rejects.toThrow('no socket');
  expect(readRunSummary(rawPath).status).toBe('incomplete');

  const { packets, send, stop } = await startRun(shared);
  await send(packets);
  expect((await stop()).status).toBe('complete');
});
