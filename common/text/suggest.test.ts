import { expect, it } from 'vitest';
import { closestWord } from './suggest.js';

it('suggests the nearest word, whatever its case', () => {
  expect(closestWord('PLAEN1', ['plane0', 'plane1'])).toBe('plane1');
});

it('suggests nothing when no word is near', () => {
  expect(closestWord('voltage', ['position', 'role'])).toBeUndefined();
});
