import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BatchRing } from './batch-ring.js';

const MAX_BATCH_WORDS = 21;

test('room is aligned, never overlaps a batch that is held, and is there while few are', () => {
  const step = fc.option(fc.integer({ min: 0, max: MAX_BATCH_WORDS }), { freq: 3 });
  const property = fc.property(fc.integer({ min: 90, max: 130 }), fc.array(step, { size: '+1' }), (capacity, steps) => {
    const ring = new BatchRing(capacity, MAX_BATCH_WORDS);
    const held: { words: Uint32Array; mark: number }[] = [];
    steps.forEach((words, index) => {
      if (words === null) return ring.freeOldest(held.splice(0, 1).length);
      const room = ring.reserve()?.fill(index + 1);
      if (!room) return expect(held.length).toBeGreaterThan(2);
      expect([room.length, room.byteOffset % 8]).toEqual([MAX_BATCH_WORDS, 0]);
      expect(held.filter((batch) => batch.words.some((word) => word !== batch.mark))).toEqual([]);
      ring.commit(words);
      held.push({ words: room.subarray(0, words), mark: index + 1 });
    });
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
