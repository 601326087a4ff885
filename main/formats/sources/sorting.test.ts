import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it, onTestFinished, vi } from 'vitest';
import { scratchFolder } from '../../test-data.fixture.js';
import { hitsOf } from '../hit-files.fixture.js';
import type { Hit } from '../hit-packet.js';
import { HitStore } from './hit-store.js';
import { hitPackets } from './packets.js';
import { SortedRecords } from './sorting.js';

function expectSorted(hits: Hit[], runHits: number): void {
  const store = new HitStore(2 * runHits);
  for (const { plane, column, row, charge, time } of hits) store.add(plane, column, row, charge, time);
  const sorted = new SortedRecords(store, runHits);
  store.close();
  const expected = hits.toSorted((a, b) => a.time - b.time);
  expect(hitsOf(hitPackets(sorted.blocks(), hits.length, 'triggerless'))).toEqual(expected);
  expect(hitsOf(hitPackets(sorted.blocks(), hits.length, 'triggerless'))).toEqual(expected);
  sorted.close();
}

it('sorts like a stable sort in memory, however short the runs', () => {
  const time = fc.integer({ min: -40, max: 40 }).map((quarters) => quarters / 4);
  const hit = fc.record({ plane: fc.nat(11), column: fc.nat(32_767), row: fc.nat(511), charge: fc.nat(99), time });
  const hits = fc.array(hit, { minLength: 1, maxLength: 200, size: 'max' });
  fc.assert(fc.property(hits, fc.integer({ min: 1, max: 60 }), expectSorted), { seed: 2, numRuns: 60 });
});

it('merges runs that are longer than a packet and than its read-ahead', () => {
  const planeAfterPlane = Array.from({ length: 30_000 }, (_, index) => ({
    plane: Math.floor(index / 10_000),
    column: index,
    row: 0,
    charge: 1,
    time: index % 10_000,
  }));
  expectSorted(planeAfterPlane, 1500);
});

it('leaves nothing on disk, and refuses to be read once closed', () => {
  const folder = scratchFolder();
  for (const name of ['TMPDIR', 'TEMP']) vi.stubEnv(name, folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  const store = new HitStore(1);
  for (const time of [3, 2, 1]) store.add(0, 0, 0, 1, time);
  store.close();
  expect(readdirSync(folder)).toEqual([]);
  expect(() => [...store.blocks()]).toThrow('closed');
});
