import { expect, test } from 'vitest';
import { moments } from './moments.js';

test('the rms is about the mean, also far from zero', () => {
  const result = moments({ title: 'x', bins: 4, min: 1e9, max: 1e9 + 8 }, [1, 0, 3, 0]);
  expect(result).toEqual({ entries: 4, mean: 1e9 + 4, rms: Math.sqrt(3) });
});

test('an empty histogram has no moments', () => {
  expect(moments({ title: 'x', bins: 2, min: 0, max: 1 }, [0, 0])).toBeNull();
});
