import { expect, it } from 'vitest';
import { GapStore } from './gaps.js';

it('gives back more gaps than it holds in memory, by plane and in order', () => {
  const [store, count] = [new GapStore(), 70_001];
  for (let at = 0; at < count; at++) store.push([3, (7919 * at) % count, ((7919 * at) % count) + 0.5]);
  store.push([1, -5, 9]);
  const [many, one] = store.inOrder().map((gaps) => [...{ [Symbol.iterator]: () => gaps }]);
  expect([one, many.length]).toEqual([[[1, -5, 9]], count]);
  expect(many.findIndex(([plane, from, to], at) => plane !== 3 || from !== at || to !== at + 0.5)).toBe(-1);
  store.close();
});
