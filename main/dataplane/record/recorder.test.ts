// Recorder and reconstruction on one thread, so that the machine's load decides nothing.
import { constants, readFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { readPackets } from '../../formats/raw/read-run.js';
import { TRIGGERED_LINK, UNBIASED_LINK } from '../../formats/raw/records.js';
import { nowMs } from '../../runtime/clock.js';
import { QuietClock } from '../../runtime/quiet-clock.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { openBackend } from '../backends/open-backend.js';
import { PacketRing } from '../rings/packet-ring.js';
import { beamPackets, LINK, replay, SETUP, storedPackets } from '../../control/acquisition/acquisition.fixture.js';
import { LinkIntake } from '../receive/link-intake.js';
import { LinkRings, READER } from '../rings/link-rings.js';
import { MergingReader } from '../rings/merging-reader.js';
import { ReconstructionRun } from '../../control/acquisition/reconstruction-run.js';
import { Recorder } from './recorder.js';
import { ShadowCheck, ShadowKernel } from '../../control/acquisition/shadow-check.js';

/** It stands still unless a test moves it. */
const clock = { nowMs: 0 };
beforeEach(() => {
  vi.spyOn(performance, 'now').mockImplementation(() => clock.nowMs);
  vi.spyOn(QuietClock.prototype, 'read').mockImplementation(function () {
    this.nowMs = nowMs();
  });
});

const PRESCALE = 10;
const PACKETS = beamPackets(1, 40);
const eventually = (read) => expect.poll(read, { timeout: 30_000, interval: 5 });
const flagsOf = (fd) => parseInt(/flags:\s*(\d+)/.exec(readFileSync(`/proc/self/fdinfo/${fd}`, 'utf8'))[1], 8);
const linksIn = (path) => new Set(Array.from(readPackets(path), ({ link }) => link));

async function startRun(keep, { shadow = undefined, backend = undefined } = {}) {
  const recording = { ...SETUP.recording, keep, prescale: PRESCALE };
  const setup = { ...SETUP, recording, trigger: { ...SETUP.trigger, batchEvents: 50 } };
  const packets = LinkRings.allocate(1, { analysisBytes: 2 ** 20, recordingBytes: 2 ** 20 });
  const [intake, selection] = [new LinkIntake(LINK, 0, 0), PacketRing.allocate(2 ** 20)];
  intake.begin(1, packets, true);
  const selections = keep === 'triggered' ? selection.memory : undefined;
  const [recorder, rawPath] = [new Recorder(), join(scratchFolder(), 'run.mcap')];
  const header = { formatVersion: 1, run: 1, startedAtMs: 0, links: [LINK], setup };
  await recorder.start({ rawPath, header, originMs: nowMs(), packets: packets.memory, selections });
  const task = { setup, packets: packets.memory, selections };
  const reconstruction = new ReconstructionRun(task, backend ?? (await openBackend('cpu')), shadow);
  const ended = reconstruction.run();
  return {
    rawPath,
    recorder,
    reconstruction,
    packets: new MergingReader(packets, READER.recording),
    recorded: () => recorder.report().recorded.reduce((sum, count) => sum + count),
    offer(list, isAnalysed = true) {
      intake.writer.queues.analysis.isOpen = isAnalysed;
      for (const bytes of list) intake.take(bytes, NaN, bytes[3]);
    },
    async stop() {
      packets.close();
      await Promise.all([ended, recorder.drain()]);
      return recorder.close({ endedAtMs: 1, status: 'complete', reason: 'hand', problems: [], final: null });
    },
  };
}

let whole;
/** The numbers of the same packets, all recorded. */
async function wholeSummary() {
  if (whole) return whole;
  const run = await startRun('everything');
  run.offer(PACKETS);
  await run.stop();
  return (whole = run.reconstruction.report().summary);
}

const efficienciesOf = ({ planes }) => planes.map(({ efficiency }) => [efficiency.matched, efficiency.total]);

test('at 10 packets a second, each is synced within 500 ms, and counts as recorded only then', async () => {
  const run = await startRun('everything');
  const file = await open(run.rawPath);
  const [prototype, synced] = [Object.getPrototypeOf(file), [0]];
  await file.close();
  const method = process.platform === 'linux' ? 'writev' : 'datasync';
  const sync = prototype[method];
  const spy = vi.spyOn(prototype, method).mockImplementation(async function (...parameters) {
    if (method === 'writev') expect(flagsOf(this.fd) & constants.O_DSYNC).toBe(constants.O_DSYNC);
    const recorded = run.recorded();
    const result = await sync.apply(this, parameters);
    expect(run.recorded()).toBe(recorded);
    synced.push(storedPackets(run.rawPath).length);
    return result;
  });
  onTestFinished(() => spy.mockRestore());
  for (let step = 0; step < 16; step++) {
    if (step < 12) run.offer([PACKETS[step]], false);
    await eventually(() => run.packets.account().waiting).toBe(0);
    clock.nowMs += 100;
    // Those that are now 400 ms old.
    await eventually(() => synced.at(-1)).toBeGreaterThanOrEqual(Math.min(12, step - 2));
  }
  expect((await run.stop()).error).toBeNull();
});

test('triggered recording keeps every track, and every tenth frame whatever it holds', async () => {
  const all = await wholeSummary();
  const run = await startRun('triggered');
  run.offer(PACKETS);
  expect(await run.stop()).toMatchObject({ decided: PACKETS.length, hasGivenUpSelecting: false });
  expect([run.recorded(), linksIn(run.rawPath)]).toEqual([PACKETS.length, new Set([TRIGGERED_LINK, UNBIASED_LINK])]);

  const kept = await replay(run.rawPath);
  expect(kept.summary.tracks).toBe(all.tracks);
  expect(efficienciesOf(kept.summary)[2]).toEqual(efficienciesOf(all)[2]);
  expect(kept.summary.frames).toBeLessThan(all.tracks + all.frames / PRESCALE);
  expect(kept.notes.join()).toContain('biases');
  const sample = (await replay(run.rawPath, { unbiasedOnly: true })).summary;
  expect(sample.frames).toBe(Math.ceil(all.frames / PRESCALE));
  expect(Math.abs(sample.tracks / sample.frames - all.tracks / all.frames)).toBeLessThan(0.15);
});

test('triggered recording keeps the gaps too, so that its replay leaves out the same tracks', async () => {
  const run = await startRun('triggered');
  run.offer(PACKETS.filter((_, index) => index !== 52 && index !== 100));
  expect(await run.stop()).toMatchObject({ hasGivenUpSelecting: false });
  const online = run.reconstruction.report().summary.planes[2].efficiency;
  const { matched, total, inGaps } = (await replay(run.rawPath)).summary.planes[2].efficiency;
  expect(online).toMatchObject({ matched, total, inGaps });
  expect(inGaps).toBeGreaterThan(10);
  expect(matched / total).toBeGreaterThan(0.985);
  const sample = (await replay(run.rawPath, { unbiasedOnly: true })).summary;
  expect(sample.planes[2].efficiency.inGaps).toBeGreaterThan(0);
});

test.each([
  ['lags', () => (clock.nowMs += 700)],
  ['is abandoned', (run) => run.reconstruction.abandon()],
])('when the reconstruction %s, what is undecided is kept, and no track is lost or doubled', async (_, fail) => {
  const all = await wholeSummary();
  const run = await startRun('triggered');
  // In the middle of a period, so that the reconstruction holds hits of some planes only.
  run.offer(PACKETS.slice(0, 102));
  run.offer(PACKETS.slice(102), false);
  await eventually(() => run.recorder.report().decided).toBeGreaterThan(50);
  fail(run);
  await eventually(() => run.recorder.report().hasGivenUpSelecting).toBe(true);
  const { decided, hasFallenBehind } = await run.stop();
  expect(hasFallenBehind).toBe(false);
  expect(run.recorded()).toBe(PACKETS.length);
  expect(storedPackets(run.rawPath).slice(decided - PACKETS.length)).toEqual(PACKETS.slice(decided));
  const { summary } = await replay(run.rawPath);
  expect(summary.tracks).toBe(all.tracks);
  expect(efficienciesOf(summary)[2]).toEqual(efficienciesOf(all)[2]);
});

test('a recorder that loses packets ends the selection, and does not blame the reconstruction', async () => {
  const run = await startRun('triggered');
  while (run.packets.account().dropped['ring full'] === 0) run.offer(PACKETS, false);
  await eventually(() => run.recorder.report()).toMatchObject({ hasGivenUpSelecting: true, hasFallenBehind: true });
  await run.stop();
  expect(run.recorded()).toBe(run.packets.account().passed);
});

test('a GPU that misses tracks raises the alarm, and ends the selection', async () => {
  const kernel = new ShadowKernel();
  const shadow = new ShadowCheck({
    call: async (_, input, results, setup) => kernel.check(input, results.fill(0), setup),
  });
  const backend = await openBackend('cpu');
  Object.defineProperty(backend, 'identity', { value: { ...backend.identity, kind: 'gpu' } });
  const run = await startRun('triggered', { shadow, backend });
  run.offer(PACKETS);
  await eventually(() => run.recorder.report().hasGivenUpSelecting).toBe(true);
  await run.stop();
  expect(run.reconstruction.report()).toMatchObject({
    shadowCheck: { disagreements: 1 },
    conditions: [{ code: 'shadow-check', severity: 'error' }],
  });
  expect(run.recorded()).toBe(PACKETS.length);
});

test.each([
  [{ compared: 1000, differing: 4 }, undefined],
  [{ compared: 2, differing: 1 }, 'error'],
])('the shadow check of batch after batch with %o gives %s', async (comparison, severity) => {
  const shadow = new ShadowCheck({ call: async () => comparison });
  for (let batch = 1; batch <= 10; batch++) {
    for (let offer = 0; offer < 2; offer++) shadow.offer(Uint32Array.of(), Uint32Array.of(), SETUP);
    await eventually(() => shadow.batches).toBe(batch);
    clock.nowMs += 1000 * SETUP.alarms.shadowCheckPeriodS;
  }
  expect(shadow.condition?.severity).toBe(severity);
});
