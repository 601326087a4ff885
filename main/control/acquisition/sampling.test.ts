import { createSocket } from 'node:dgram';
import { expect, onTestFinished, test } from 'vitest';
import { analysedShare, fullCount, fullRateHz, isSampled } from '../../../common/runs/sampling.js';
import { sum } from '../../../common/statistics/sum.js';
import { buildingSchema } from '../../../common/eudaq/eudaq.js';
import { encodeEvent, parseEvent } from '../../formats/eudaq/event.js';
import { RunBuilder } from '../../formats/eudaq/run-builder.js';
import { HEADER } from '../../formats/mupix/packet.js';
import { encodeMgp } from '../../formats/na62/mgp.js';
import { Random } from '../../simulation/random.js';
import { LinkRings } from '../../dataplane/rings/link-rings.js';
import { composeStatus } from './accounts.js';
import { LINK, PERIOD_NS, SETUP, SOURCES, timedBeamPackets } from './acquisition.fixture.js';
import { replayPackets } from './packet-replay.fixture.js';
import { ReceiverPool } from '../../dataplane/receive/receiver-pool.js';

const PERIODS = 150;
/** The beam is on for the first 100 periods only. */
const BEAM = timedBeamPackets(PERIODS, { beamRateHz: 10_000, isSeen: (_, period) => period <= 100 });

/** As of the end of a period, if the reconstruction got only some packets. */
async function statusOf(isAnalysed, { periods = PERIODS, reason = 'ring full', conditions = [] } = {}) {
  const received = BEAM.filter(({ period }) => period <= periods);
  const analysed = received.filter(isAnalysed);
  const { summary, figures, trigger } = await replayPackets(SETUP, analysed);
  const status = trigger.status();
  const left = received.length - analysed.length;
  Object.assign(
    status.accounts[0],
    reason === 'waiting' ? { waiting: left } : { dropped: reason ? { [reason]: left } : {} },
  );
  if (reason === 'waiting') status.ringFill = 0.5;
  const sources = SOURCES.map((_, index) => {
    const own = received.filter(({ source }) => source === index);
    const hits = sum(own.map(({ bytes }) => bytes[HEADER.hits] + 256 * bytes[HEADER.hits + 1]));
    return { received: own.length, hits, reusedNumbers: 0, overflowed: 0 };
  });
  const spanS = (periods * PERIOD_NS) / 1e9;
  const reports = { run: 1, elapsedS: spanS, links: [LINK], receiver: { sources, spanS }, error: null };
  return composeStatus(reports, { trigger: status, summary, figures, shadowCheck: null, conditions });
}

const whole = await statusOf(() => true);
const figureOf = ({ figures }, id) => figures.find((figure) => figure.id === id);
const near = (value, tolerance = 0.03) =>
  expect.toSatisfy((found) => Math.abs(found / value - 1) < tolerance, `near ${value}`);

test("with nothing dropped, the counts are the reconstruction's own and nothing is marked", () => {
  expect([isSampled(whole), figureOf(whole, 'analysed_share').value]).toEqual([false, 100]);
  expect(fullCount(whole, 'events')).toEqual({ count: whole.trigger.events, isEstimate: false });
  expect(fullRateHz(undefined, whole, 'tracks')).toBe(whole.summary.tracks / whole.elapsedS);
  expect([whole.summary.analysedShare, whole.figures.filter(({ basis }) => basis)]).toEqual([undefined, []]);
});

const random = new Random(1);
const DEAD = [{ code: 'reconstruction-dead' }];

test.each([
  ['whole spans of the spill are dropped', ({ period }) => period > 100 || period % 20 < 4, {}, 0.2],
  ['single packets are dropped at random', () => random.uniform() < 0.85, {}, 0.85],
  ['a backlog is left at the stop', ({ period }) => period <= 25, { reason: 'left at the stop' }, 0.25],
  ['the reconstruction dies', ({ period }) => period <= 25, { reason: null, conditions: DEAD }, 0.25],
])('when %s, counts are marked, and the full ones estimated', async (_, isAnalysed, options, share) => {
  const status = await statusOf(isAnalysed, options);
  expect([isSampled(status), analysedShare(status)]).toEqual([true, near(share, 0.1)]);
  expect(figureOf(status, 'analysed_share').value).toBe(100 * status.summary.analysedShare);
  expect(figureOf(status, 'tracks')).toMatchObject({ value: status.summary.tracks, basis: 'sample' });
  expect(fullCount(status, 'events')).toEqual({ count: near(whole.trigger.events), isEstimate: true });
  expect(fullCount(status, 'tracks')).toEqual({ count: near(whole.summary.tracks), isEstimate: true });
  const value = near(whole.summary.tracks / whole.elapsedS);
  expect(figureOf(status, 'track_rate')).toMatchObject({ value, basis: 'estimate' });
});

test('a backlog counts towards a limit before anything is dropped, and is no sample', async () => {
  const status = await statusOf(({ period }) => period <= 25, { reason: 'waiting' });
  expect([isSampled(status), fullCount(status, 'events').count]).toEqual([false, near(whole.trigger.events)]);
});

test('the rate between two statuses follows the beam, not what was analysed', async () => {
  const isAnalysed = ({ period }) => period % 20 < 4;
  const [early, late, last] = await Promise.all([50, 100, 150].map((periods) => statusOf(isAnalysed, { periods })));
  for (const [what, count] of [
    ['tracks', whole.summary.tracks],
    ['events', whole.trigger.events],
  ]) {
    expect(fullRateHz(early, late, what)).toEqual(near(count / late.elapsedS, 0.05));
    expect(fullRateHz(late, last, what)).toBe(0);
  }
  expect(fullRateHz(early, { ...late, conditions: DEAD }, 'tracks')).toBeNull();
});

test('a record that knows nothing of gaps is told from its accounts', async () => {
  const status = await statusOf(({ period }) => period % 20 < 4);
  const stored = {
    ...status,
    summary: { ...status.summary, inGaps: undefined, inTrackingGaps: undefined, analysedShare: undefined },
  };
  expect([analysedShare(stored), fullCount(stored, 'events').count]).toEqual([
    near(0.2, 0.06),
    near(whole.trigger.events),
  ]);
});

test('other pipelines take the events that their packets state, or else scale by packets', () => {
  const accounts = [{ dropped: { 'ring full': 75 } }, { passed: 25 }];
  const status = {
    sources: [{ received: 100 }],
    trigger: { events: 500, accounts },
    summary: null,
    figures: [],
    conditions: [],
  };
  expect([analysedShare(status), fullCount(status, 'events')]).toEqual([0.25, { count: 2000, isEstimate: true }]);
  expect(fullCount({ ...status, receivedEvents: 1987 }, 'events')).toEqual({ count: 1987, isEstimate: false });
  expect(fullCount(status, 'tracks')).toBeNull();
  const neverStarted = { ...status, trigger: null, conditions: DEAD };
  expect([analysedShare(neverStarted), fullCount(neverStarted, 'events')]).toEqual([0, null]);
});

test('a reconstruction that dies with every packet read has analysed only the events in its histograms', () => {
  const accounts = [{ dropped: {} }, { passed: 100 }, { received: 10_000, passed: 2700 }];
  const status = {
    sources: [{ received: 100 }],
    trigger: { events: 2700, accounts },
    summary: null,
    figures: [{ id: 'events', value: 50 }],
  };
  expect([DEAD, []].map((conditions) => analysedShare({ ...status, conditions }))).toEqual([0.005, 1]);
});

const mgp = (events) => encodeMgp(Array.from({ length: events }, (_, timestamp) => ({ timestamp, channels: [1] })));
const m2egp = (hits) =>
  Buffer.alloc(16 + 16 * Math.ceil(hits / 8))
    .fill(hits, 5, 6)
    .fill(0xff, 6, 8);

test.each([
  ['mgp', { a: [mgp(200), mgp(7), mgp(9).subarray(4)], b: [mgp(200)] }, 207],
  ['m2egp', { a: [Buffer.concat([0, 9, 16].map(m2egp)), m2egp(3), m2egp(9).subarray(0, 32)] }, 4],
])('the receiver counts the events of sound %s packets that find no room in the ring', async (format, sent, events) => {
  const transport = { datagrams: `main/formats/na62/${format}-link-format.js` };
  const links = Object.keys(sent).map((device) => ({ ...LINK, device, format, transport, sources: [device] }));
  const [receivers, socket] = [new ReceiverPool(links), createSocket('udp4')];
  onTestFinished(() => (socket.close(), receivers.terminate()));
  const ports = await receivers.listen();
  await receivers.start({
    run: 1,
    rings: LinkRings.allocate(links.length, { analysisBytes: 64, recordingBytes: 0 }).memory,
    isRecorded: false,
  });
  for (const [device, packets] of Object.entries(sent))
    for (const bytes of packets) socket.send(bytes, ports[device], LINK.host);
  await receivers.stop(
    Object.fromEntries(Object.entries(sent).map(([device, { length }]) => [device, length])),
    30_000,
  );
  expect((await receivers.report()).events).toBe(events);
});

test('EUDAQ2 triggers count as they come, not by their numbers, and on through the runs that a relay passes on', () => {
  const source = { building: buildingSchema.parse({}), sources: ['relay'], isRelayed: true, isSampled: true };
  const builder = new RunBuilder(source, () => {});
  for (const [run, trigger] of [
    [1, 0],
    [1, 10],
    [1, 20],
    [2, 5],
  ]) {
    for (const description of ['One', 'Other'])
      builder.add(parseEvent(encodeEvent({ description, run, trigger })), 0, 0);
  }
  expect(builder.triggerCount).toBe(4);
});
