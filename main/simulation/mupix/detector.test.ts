import { expect, test } from 'vitest';
import type { Setup } from '../../../common/setup/setup.js';
import { ALL_PIXELS } from '../../formats/mupix/registers.js';
import { withPlaneMask, withTrims } from '../../setup/parameters.js';
import { presetWith } from './rig.fixture.js';
import { detectorOf, dutIndex, mean, measure, sigma } from './detector.fixture.js';
import { LINK_CAPACITY_HZ } from './emulated-chip.js';

const PIXELS = 32 * 40;
const NO_BEAM = { 'simulation.beam_rate': '0Hz' };
const HOT_PIXEL = { kind: 'hot-pixel', plane: 'dut', column: 3, row: 2, ignoresMask: false } as const;

const expectWithin = (value: number, expected: number, share: number): void =>
  expect(Math.abs(value / expected - 1), `${value} against ${expected}`).toBeLessThan(share);

function thresholdsV(setup: Setup): number[] {
  return detectorOf(setup).detector.pixelTruth(dutIndex(setup))?.thresholdV ?? [];
}

test('a MuPix7 at its working point has the published efficiency and time resolution', () => {
  const { efficiency, resolutionNs, noisePerPixelHz } = measure(presetWith());
  expect(efficiency).toBeGreaterThan(0.99);
  expectWithin(resolutionNs, 14.2, 0.07);
  expect(noisePerPixelHz).toBeLessThan(1);
});

test('towards the baseline efficiency reaches a plateau, clusters grow, and noise climbs by decades', () => {
  const scan = ['0.700V', '0.720V', '0.740V', '0.750V'].map((text) => measure(presetWith({ 'dut.threshold': text })));
  const [high, middle, low, lowest] = scan;
  expect(high.efficiency).toBeLessThan(0.98);
  expect(middle.efficiency).toBeGreaterThan(high.efficiency + 0.01);
  expect(Math.min(low.efficiency, lowest.efficiency)).toBeGreaterThan(0.995);
  expect(low.clusterSize).toBeGreaterThan(high.clusterSize + 0.02);
  expect(low.delayNs).toBeLessThan(high.delayNs - 5);
  expect(middle.noisePerPixelHz).toBeLessThan(0.01);
  expect(lowest.noisePerPixelHz).toBeGreaterThan(30 * low.noisePerPixelHz);
});

test.each([
  ['bias', {}, 10],
  ['amplifier current', { 'dut.dacs.VN': '6' }, undefined],
])('less %s costs efficiency and adds time walk', (_, changes, biasV) => {
  const [working, starved] = [measure(presetWith(), undefined, 1), measure(presetWith(changes), biasV, 1)];
  expect(starved.efficiency).toBeLessThan(0.9);
  expect(starved.delayNs).toBeGreaterThan(working.delayNs + 8);
});

test("a MuPix10's thresholds lie above its baseline, and its time over threshold follows the charge", () => {
  const preset = (changes = {}): Setup => presetWith(changes, 'mupix10-telescope');
  const working = measure(preset(), undefined, 0.3);
  expect(working.efficiency).toBeGreaterThan(0.99);
  expect(measure(preset({ 'dut.threshold': '1.6V' }), undefined, 0.3).efficiency).toBeLessThan(0.7);
  expect(measure(preset(), 10, 0.3).totNs).toBeLessThan(0.6 * working.totNs);
});

test("noise follows Rice's formula, pixel by pixel", () => {
  const setup = presetWith({ ...NO_BEAM, 'dut.threshold': '0.745V' });
  const { detector, hits } = detectorOf(setup);
  detector.passUntil(2e9);
  const { thresholdV = [], noiseV = [] } = detector.pixelTruth(dutIndex(setup)) ?? {};
  const expected = thresholdV.map((volts, pixel) => 2 * 5e6 * Math.exp(-0.5 * (volts / noiseV[pixel]) ** 2));
  const counts = new Array<number>(PIXELS).fill(0);
  for (const { pixel } of hits) counts[pixel]++;
  const pulls = expected.flatMap((count, pixel) => (count > 20 ? (counts[pixel] - count) / Math.sqrt(count) : []));
  expect(pulls.length).toBeGreaterThan(50);
  expectWithin(sigma(pulls), 1, 0.3);
  expectWithin(hits.length, mean(expected) * PIXELS, 0.03);
});

test('noise beyond the capacity of the link is counted, and crowds out particles', () => {
  const { detector, dut, hits } = detectorOf(presetWith({ 'dut.threshold': '0.79V' }));
  detector.passUntil(1e8);
  expectWithin(hits.length, LINK_CAPACITY_HZ / 10, 0.02);
  expect(dut.hits).toBe(hits.length + dut.tally.overflowHits);
  expect(dut.tally.detected).toBeLessThan(dut.tally.crossed / 10);
});

test('a pixel with dead time counts r / (1 + r t), and a mask silences it unless it ignores masks', () => {
  const count = (setup: Setup, ignoresMask: boolean): number => {
    const { detector, hits } = detectorOf(setup);
    detector.arrange(setup, [{ ...HOT_PIXEL, rateHz: 5e5, ignoresMask }]);
    detector.passUntil(1e8);
    return hits.filter(({ pixel }) => pixel === 67).length;
  };
  const masked = withPlaneMask(presetWith(NO_BEAM), 'dut', 'chip', [67]);
  expectWithin(count(presetWith(NO_BEAM), false), 5e4 / 1.5, 0.02);
  expect(count(masked, false)).toBe(0);
  expect(count(masked, true)).toBeGreaterThan(3e4);
});

test('trims narrow the dispersion, but only with trim strength', () => {
  const untrimmed = thresholdsV(presetWith());
  expectWithin(mean(untrimmed), 0.07, 0.01);
  expectWithin(sigma(untrimmed), 0.006, 0.06);
  const stepV = ((32 / 63) * 0.06) / 15;
  const trims = untrimmed.map((volts) => Math.max(0, Math.min(15, Math.round((0.085 - volts) / stepV))));
  expect(thresholdsV(withTrims(presetWith(), 'dut', trims))).toEqual(untrimmed);
  expect(sigma(thresholdsV(withTrims(presetWith({ 'dut.dacs.VPDAC': '32' }), 'dut', trims)))).toBeLessThan(0.001);
});

test.each([
  [-1, 0.1587],
  [0, 0.5],
  [2, 0.9772],
])('an injection %d sigmas over the threshold fires a share of %d', (sigmas, share) => {
  const quiet = presetWith(NO_BEAM);
  const { thresholdV = [], noiseV = [] } = detectorOf(quiet).detector.pixelTruth(dutIndex(quiet)) ?? {};
  // 2000 electrons per volt, at 0.2 mV each.
  const injectionV = (thresholdV[100] + sigmas * noiseV[100]) / 0.4;
  const { detector, dut, hits } = detectorOf(presetWith({ ...NO_BEAM, 'dut.injection': `${injectionV.toFixed(5)}V` }));
  Object.assign(dut.pulser, { pixel: 100, period: 5000, count: 10_000 });
  detector.passUntil(1e8);
  expect(Math.abs(hits.length / 10_000 - share)).toBeLessThan(0.02);
});

test('outside runs the counters take every injection, and the rate of the beam', () => {
  // Far enough from the baseline that no noise is counted.
  const pulsed = detectorOf(presetWith({ ...NO_BEAM, 'dut.threshold': '0.710V' }));
  Object.assign(pulsed.dut.pulser, { pixel: ALL_PIXELS, period: 5000, count: 7 });
  pulsed.detector.countUntil(1e7);
  expect(pulsed.dut.hits).toBe(7 * PIXELS);

  const [made, counted] = [detectorOf(presetWith()), detectorOf(presetWith())];
  made.detector.passUntil(4e9);
  for (let seconds = 100; seconds <= 400; seconds += 100) counted.detector.countUntil(seconds * 1e9);
  expectWithin(counted.dut.hits / 100, made.dut.hits, 0.08);
  expectWithin(counted.detector.scintillators.coincidences / 100, made.coincidencesNs.length, 0.05);
});

test('particles come during spills only, at the rate set, and cross as a Gaussian spot does', () => {
  const setup = presetWith({ 'simulation.spill_on': '0.2s', 'simulation.spill_off': '0.3s' });
  const { detector, coincidencesNs } = detectorOf(setup);
  for (let timeNs = 7e6; timeNs < 1e10; timeNs += 7e6) detector.passUntil(timeNs);
  expectWithin(detector.particles, 5000 * 0.4 * 10, 0.03);
  expect(coincidencesNs.filter((timeNs) => (timeNs + 10) % 5e8 > 2e8 + 20)).toEqual([]);
  // Within 1.648 and 1.6 sigmas.
  expectWithin(detector.chips[0].tally.crossed / detector.particles, 0.9006 * 0.8904, 0.015);
});
