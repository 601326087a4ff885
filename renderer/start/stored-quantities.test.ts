import { expect, test } from 'vitest';
import { quantitiesOf } from './stored-quantities.js';

test('the momentum and time window of a form that the release stored are carried over', () => {
  expect(quantitiesOf({ momentumGeV: 0.25, timeWindowNs: 2000 })).toEqual({ momentum: '0.25GeV', timeWindow: '2us' });
  expect(quantitiesOf({ momentumGeV: '120.', timeWindowNs: '' })).toStrictEqual({ momentum: '120GeV' });
  expect(quantitiesOf({})).toStrictEqual({});
});
