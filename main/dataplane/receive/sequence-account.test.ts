import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SequenceAccount } from './sequence-account.js';

test.each([0, 2 ** 31 - 20, 2 ** 32 - 20])('loss, copies and disorder are told apart, counting from %i', (start) => {
  const arrivals = fc.array(fc.nat(60), { minLength: 1, maxLength: 100, size: 'max' });
  const property = fc.property(arrivals, (later) => {
    const places = [0, ...later];
    const account = new SequenceAccount();
    const admitted = places.filter((place) => account.admit((start + place) % 2 ** 32, place));
    const distinct = [...new Set(places)];
    expect(admitted).toEqual(distinct);
    expect([account.received, account.duplicates, account.missing, account.stuckBit]).toEqual([
      distinct.length,
      places.length - distinct.length,
      Math.max(...places) + 1 - distinct.length,
      null,
    ]);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test('packets before the first to arrive are missing until they come', () => {
  const account = new SequenceAccount();
  expect([3, 0, 2, 1].map((sequence) => account.admit(sequence, sequence) && account.missing)).toEqual([3, 2, 1, 0]);
  expect(account.overtaken).toBe(3);
});

test('identical packets under new numbers are no duplicates, however long the run', () => {
  const account = new SequenceAccount();
  for (let sequence = 0; sequence < 200_000; sequence++) account.admit(sequence, 0);
  expect([account.received, account.missing, account.reusedNumbers]).toEqual([200_000, 0, 0]);
});

test.each([0, 2, 9])('a counter whose bit %i is stuck loses no packet, and is diagnosed', (bit) => {
  for (const stick of [(count) => count & ~(1 << bit), (count) => count | (1 << bit)]) {
    const account = new SequenceAccount();
    for (let count = 0; count < 2048; count++) account.admit(stick(count), count);
    expect([account.received, account.duplicates, account.stuckBit]).toEqual([2048, 0, bit]);
  }
});
