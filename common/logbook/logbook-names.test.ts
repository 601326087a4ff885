import { expect, test } from 'vitest';
import { nameAfter } from './logbook-names.js';

const HAND_OVERS = [
  { atMs: 300, author: 'Control room', handedTo: 'Night' },
  { atMs: 200, author: 'Morning', handedTo: 'Evening' },
];

test('the name of a shifter who has left follows every hand-over since', () => {
  expect(nameAfter(HAND_OVERS, 'Morning', 0)).toBe('Night');
  expect(nameAfter(HAND_OVERS, 'Evening', 200)).toBe('Night');
});

test("an expert's name stays, and so does one that was typed after the hand-over", () => {
  expect(nameAfter(HAND_OVERS, 'Expert', 0)).toBe('Expert');
  expect(nameAfter(HAND_OVERS, 'Morning', 200)).toBe('Morning');
});
