import { expect, test } from 'vitest';
import { shortestFloat32 } from './float32.js';

test.each([0.1, 5555.6094, 14.032291412353516 + 2 ** -21, 8.813541412353516 + 2 ** -21, -1e-30])(
  '%d reads back as the float32 that a binary file holds',
  (value) => expect(Math.fround(shortestFloat32(value))).toBe(Math.fround(value)),
);
