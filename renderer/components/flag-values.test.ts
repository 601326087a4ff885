import { expect, test } from 'vitest';
import { flagValues } from './flag-values.js';

test.each([
  ['time=ext. TS:25ns\n\n row="y, pixel" ', ['time=ext. TS:25ns', 'row="y, pixel"']],
  ["'dut.csv:time=TS:ns'", ['dut.csv:time=TS:ns']],
  [`--columns 'dut.csv:row="a:b"'.`, ['dut.csv:row="a:b"']],
  ['--columns=tree=hits --columns "event=ev t" --resync', ['tree=hits', 'event=ev t']],
])('takes %s', (text, values) => {
  expect(flagValues('--columns', text)).toEqual(values);
});
