import { expect, test } from 'vitest';
import { sum } from '../../../common/statistics/sum.js';
import { HEADER } from '../../formats/mupix/packet.js';
import { QUIET } from '../../pipelines/telescope/building/quiet-hits.js';
import { Random } from '../../simulation/random.js';
import { SETUP, timedBeamPackets, unlikeHistograms } from './acquisition.fixture.js';
import { replayPackets } from './packet-replay.fixture.js';

const [PLANE1, DUT, SCINTILLATORS] = [1, 2, 4];

function losing(packets, source, share) {
  const random = new Random(5);
  return packets.filter((packet) => (source ?? packet.source) !== packet.source || random.uniform() >= share);
}

const PERIODS = 300;
const SLOW = timedBeamPackets(PERIODS, { beamRateHz: 10_000 });
/** Several packets share each watermark. */
const FAST = timedBeamPackets(12, { beamRateHz: 400_000 });
const whole = await replayPackets(SETUP, SLOW);
const without = (isLost) => SLOW.filter((packet) => !isLost(packet));
const missed = ({ total, matched }) => total - matched;
const quietOf = ({ histograms }, plane) => histograms.get(`quiet-hits/${plane}`).bins;

/** No lost hit may pass for a miss, and each track is either used or counted as left out. */
function expectUnbiased({ efficiencies: { dut } }, truth = whole.efficiencies.dut) {
  expect(dut.total + dut.inGaps).toBe(truth.total);
  expect(missed(dut)).toBeLessThanOrEqual(missed(truth));
  expect(dut.inGaps).toBeGreaterThan(0);
  return dut.inGaps / truth.total;
}

test("losing 5 % of the DUT's packets costs tracks, and no efficiency", async () => {
  const lossy = await replayPackets(SETUP, losing(SLOW, DUT, 0.05));
  expect(expectUnbiased(lossy)).toBeLessThan(0.15);
  const { matched, total, inGaps } = lossy.efficiencies.dut;
  expect(matched / total).toBeCloseTo(whole.efficiencies.dut.matched / whole.efficiencies.dut.total, 2);
  const entries = (kind) => sum(lossy.histograms.get(`${kind}/dut`).bins);
  expect(['efficiency-map', 'probe-map', 'in-pixel-probes'].map(entries)).toEqual([matched, total, total]);
  expect(lossy.figures).toContainEqual(expect.objectContaining({ id: 'dut.tracks_in_gaps', value: inGaps }));
  expect(lossy.efficiencies.plane1).toEqual(whole.efficiencies.plane1);
  expect(lossy.summary.trackRateHz).toBe(whole.summary.tracks / whole.summary.detectorTimeS);
});

test('a true inefficiency of 10 % is measured through such losses', async () => {
  const random = new Random(2);
  const isSeen = (plane) => plane !== DUT || random.uniform() < 0.9;
  const packets = losing(timedBeamPackets(PERIODS, { beamRateHz: 10_000, isSeen }), DUT, 0.05);
  const { matched, total } = (await replayPackets(SETUP, packets)).efficiencies.dut;
  expect(Math.abs(matched / total - 0.9)).toBeLessThan(0.012);
});

test.each([
  ['the first packets', ({ period }) => period <= 3, 4],
  ['the last packet', ({ period }) => period === PERIODS, 1],
  ['the last but one', ({ period }) => period === PERIODS - 1, 2],
  ['so many that the source is given up for a while', ({ period }) => period > 20 && period <= 200, 181],
  ['all packets from some time on', ({ period }) => period > 50, 250],
  ['all packets', () => true, PERIODS],
])('from the DUT, a loss of %s leaves out that time alone', async (_, isLost, periods) => {
  const share = expectUnbiased(
    await replayPackets(
      SETUP,
      without((packet) => packet.source === DUT && isLost(packet)),
    ),
  );
  expect(Math.abs(share * PERIODS - periods)).toBeLessThan(0.4 * Math.sqrt(periods) + 0.3);
});

const delayed = (byMs) =>
  SLOW.map((packet) =>
    packet.source === DUT && packet.period % 50 === 7 ? { ...packet, arrivalMs: packet.arrivalMs + byMs } : packet,
  ).sort((a, b) => a.arrivalMs - b.arrivalMs);

test('packets that come too late are a gap', async () => {
  const late = await replayPackets(SETUP, delayed(400));
  expect(late.trigger.accounts()[2].dropped['too late']).toBeGreaterThan(100);
  expectUnbiased(late);
});

const stuck = (bit) =>
  SLOW.map((packet) => ({
    ...packet,
    bytes: packet.bytes.with(HEADER.sequence, packet.bytes[HEADER.sequence] & ~(1 << bit)),
  }));

test.each([
  ['overtaken packets', () => delayed(100)],
  ['numbers skipped by a stuck bit 0', () => stuck(0)],
  ['numbers skipped by a stuck bit 3', () => stuck(3)],
])('%s are no gap', async (_, packets) => {
  const { summary, efficiencies } = await replayPackets(SETUP, packets());
  expect([summary, efficiencies.dut.inGaps, summary.inGaps.frames]).toEqual([whole.summary, 0, 0]);
});

test("a tracking plane's losses lower neither its efficiency nor the track rate", async () => {
  const { summary, efficiencies } = await replayPackets(SETUP, losing(SLOW, PLANE1, 0.2));
  expect(summary.tracks / whole.summary.tracks).toBeLessThan(0.85);
  expect(Math.abs(summary.trackRateHz / whole.summary.trackRateHz - 1)).toBeLessThan(0.025);
  expect(missed(efficiencies.plane1)).toBeLessThanOrEqual(missed(whole.efficiencies.plane1));
  expect(efficiencies.dut.inGaps).toBe(0);
});

test('noise is measured only while both the plane and the scintillators are read', async () => {
  const [hits, exposureNs] = quietOf(whole, 'dut');
  const isInHalf = ({ period }) => period > 100 && period < 250;
  for (const lost of [DUT, SCINTILLATORS]) {
    const lossy = await replayPackets(
      SETUP,
      without((packet) => packet.source === lost && isInHalf(packet)),
    );
    expect(quietOf(lossy, 'dut')[QUIET.hits]).toBeLessThanOrEqual(hits);
    expect(quietOf(lossy, 'dut')[QUIET.exposureNs] / exposureNs).toBeCloseTo(0.5, 2);
    expect(quietOf(lossy, 'plane1')[QUIET.exposureNs] / exposureNs).toBeCloseTo(lost === DUT ? 1 : 0.5, 2);
  }
});

test('where packets share a watermark, no single loss and no stop passes for an inefficiency', async () => {
  const truth = (await replayPackets(SETUP, FAST)).efficiencies.dut;
  for (const lost of FAST.filter(({ source }) => source === DUT).slice(12, 19)) {
    expectUnbiased(
      await replayPackets(
        SETUP,
        FAST.filter((packet) => packet !== lost),
      ),
      truth,
    );
    // The tracking planes' packets of that time have come, but this one has not.
    const others = FAST.filter((packet) => packet.source !== DUT || FAST.indexOf(packet) < FAST.indexOf(lost));
    const stopAfter = others.findIndex((packet) => packet.period > lost.period) - 1;
    const { dut } = (await replayPackets(SETUP, others, { stopAfter })).efficiencies;
    expect(missed(dut) / dut.total).toBeLessThan(missed(truth) / truth.total + 0.003);
  }
});

test('what is left out depends on neither batches, threads nor the back end', async () => {
  const packets = losing(SLOW, undefined, 0.05);
  const usual = await replayPackets(SETUP, packets, { threads: 0 });
  expect(usual.summary.inTrackingGaps.tracks).toBeGreaterThan(100);
  for (const options of [
    { threads: 0, sliceHits: 1, batchEvents: 7 },
    { threads: 2, sliceHits: 1500 },
  ]) {
    expect(unlikeHistograms(usual.histograms, (await replayPackets(SETUP, packets, options)).histograms)).toEqual([]);
  }
  const gpu = await replayPackets(SETUP, packets, { backend: 'gpu' });
  const counts = ({ summary }) => [
    ...[summary.inGaps, summary.inTrackingGaps].flatMap(Object.values),
    ...summary.planes.flatMap(({ efficiency }) => [efficiency.matched, efficiency.total, efficiency.inGaps]),
  ];
  // Rounding can move a track across a cut.
  counts(gpu).forEach((count, at) => expect(Math.abs(count - counts(usual)[at])).toBeLessThanOrEqual(2));
});
