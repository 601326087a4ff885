import fc from 'fast-check';
import { expect, it } from 'vitest';
import { RecordLog } from './record-log.js';

const COUNT = 400_000;

function filled(keepsAll) {
  const log = new RecordLog(keepsAll);
  for (let index = 0; index < COUNT; index++) {
    const { doubles, count } = log.push(2 * Math.floor(index / 7));
    doubles[2 * count - 1] = index;
  }
  return log;
}

it('finds every record again, also those that have gone to disk', () => {
  const log = filled(true);
  const property = fc.property(
    fc.noBias(fc.nat(2 * Math.floor(COUNT / 7))),
    fc.integer({ min: -30, max: 30 }),
    (key, off) => {
      const index = 7 * Math.ceil(key / 2);
      expect([log.indexOf(key), log.indexOf(key, index + off), log.value(index)]).toEqual([index, index, index]);
    },
  );
  fc.assert(property, { seed: 5, numRuns: 300 });
  expect(log.indexOf(Infinity)).toBe(COUNT);
  log.close();
});

it('forgets the oldest records unless it keeps all', () => {
  const log = filled(false);
  expect(log.first).toBeGreaterThan(0);
  expect([log.indexOf(0), log.value(log.first)]).toEqual([log.first, log.first]);
});
