import { expect, it } from 'vitest';
import { overloadOf } from './overload.js';

const load = (deadlineMisses: number, dropped: number) => ({
  events: 1000,
  deadlineMisses,
  accounts: [{ stage: 'ring', unit: 'packets', received: 9, passed: 9, waiting: 0, dropped: { 'ring full': dropped } }],
});

it('speaks of lost packets first, of many late events next, and not of a few', () => {
  expect(overloadOf(load(900, 3))).toContain('3 packets were dropped');
  expect(overloadOf(load(900, 0))).toMatch(/^90\.0.*missed the deadline/);
  expect(overloadOf(load(10, 0))).toBeUndefined();
});
