import { expect, test } from 'vitest';
import { changesOf } from './changes.js';

const PARAMETERS = [
  { path: 'dut.threshold', type: 'number', unit: 'V', min: 0.4, max: 1.2, value: 0.73 },
  { path: 'readout.words', type: 'integer', value: 100 },
];

test.each([
  ['dut.threshold', '735mV', undefined],
  ['dut.threshold', 'abc', expect.stringContaining('"abc" is not a number')],
  ['dut.threshold', '2V', expect.stringContaining('out of range')],
  ['readout.words', '200.000', expect.stringContaining('Write 200000 or 200')],
])('a change of %s to %s has the problem that its field shows', (path, to, problem) => {
  expect(changesOf(PARAMETERS, { [path]: to })).toEqual([{ path, from: expect.any(String), to, problem }]);
});
