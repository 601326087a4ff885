import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addSpan, overlaps, type Spans, sumOverSpans, takeBefore } from './spans.js';

test('spans behave as the set of the whole numbers in them', () => {
  const step = fc.tuple(fc.constantFrom('add', 'add', 'add', 'take'), fc.nat(30), fc.nat(4));
  const property = fc.property(fc.array(step, { maxLength: 30 }), (steps) => {
    const spans: Spans = [];
    const set = new Set<number>();
    for (const [action, from, length] of steps) {
      const numbers = Array.from({ length }, (_, at) => from + at);
      if (length > 0) expect(overlaps(spans, from, from + length)).toBe(numbers.some((number) => set.has(number)));
      if (action === 'add') {
        addSpan(spans, from, from + length);
        for (const number of numbers) set.add(number);
      } else {
        const taken = [...set].filter((number) => number < from && set.delete(number));
        expect(sumOverSpans(takeBefore(spans, from))).toBe(taken.length);
      }
      expect(sumOverSpans(spans)).toBe(set.size);
      expect(spans.filter((edge, at) => edge <= spans[at - 1])).toEqual([]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
