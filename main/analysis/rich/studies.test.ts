import { expect, test } from 'vitest';
import { richSettingsSchema, THESIS_CUTS } from '../../../common/rich/rich.js';
import { CpuBackend } from '../../dataplane/backends/cpu-backend.js';
import { finderSamples, measureFinder } from './finder-study.js';
import { matchedRings } from './matching.js';
import { selectionTables } from './selection-study.js';

const SETTINGS = richSettingsSchema.parse({});
const EVENTS = process.env.BEAMDESK_LONG ? 10_000 : 2000;

test('a found ring matches one true ring at most, in the best pairing', () => {
  const ring = (xMm: number, radiusMm = 150) => ({ xMm, yMm: 0, radiusMm, hits: 9 });
  expect(matchedRings([ring(0), ring(5)], [ring(2)])).toBe(1);
  expect(matchedRings([ring(0), ring(20)], [ring(10), ring(-10)])).toBe(2);
  expect(matchedRings([ring(0)], [ring(16), ring(0, 161)])).toBe(0);
});

test('the default finder and fit meet their goals, far ahead of the thesis', { timeout: 300_000 }, async () => {
  const samples = finderSamples(EVENTS, 1, SETTINGS);
  const own = await measureFinder(samples, SETTINGS, new CpuBackend());
  [0.97, 0.94, 0.9].forEach((least, index) => expect(own.efficiency[index]).toBeGreaterThanOrEqual(least));
  [0.03, 0.06, 0.1].forEach((most, index) => expect(own.unmatched[index]).toBeLessThan(most));
  expect(own.threeRings).toBeGreaterThanOrEqual(0.95);
  expect(own.signalKept).toBeGreaterThanOrEqual(0.85);
  expect(own.threePionsRejected).toBeGreaterThanOrEqual(0.99);

  const thesis = await measureFinder(
    finderSamples(500, 1, SETTINGS),
    { ...SETTINGS, ...THESIS_CUTS },
    new CpuBackend(),
  );
  expect(thesis.twoOrMoreRings).toBeGreaterThan(0.25);
  expect(thesis.twoOrMoreRings).toBeLessThan(0.5);
  expect(thesis.signalKept).toBeLessThan(0.2);
});

test('the tables run from 6.2 to 6.6, and only muons pass level 0', async () => {
  const tables = await selectionTables({ events: 200, seed: 2, settings: SETTINGS, backend: new CpuBackend() });
  expect(tables.map(({ table, rows }) => [table, rows.length])).toEqual(
    ['6.2', '6.3', '6.4', '6.5', '6.6'].map((table) => [table, 6]),
  );
  const passed = tables[1].rows.filter(({ thesisCuts }) => thesisCuts[2] > 0.05).map(({ decay }) => decay);
  expect(passed).toEqual(['signal', 'pionMuonPair']);
  const [alone, afterLevel0] = [3, 4].map((table) => tables[table].rows[0].settings?.[1]);
  expect(alone).toBeGreaterThan(afterLevel0);
  expect(afterLevel0).toBeGreaterThan(0.7);
});
