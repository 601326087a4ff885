import { expect, test } from 'vitest';
import type { ParameterInfo } from '../../common/parameters/parameters.js';
import { pathsFound, readAxis } from './read-axis.js';

const SETTING = { type: 'number', value: 0, isLive: true, isExpert: false } as const;
const PARAMETERS: ParameterInfo[] = [
  { ...SETTING, path: 'dut.max_bias', description: 'A limit', isExpert: true },
  { ...SETTING, path: 'dut.threshold', description: 'Of the comparator' },
  { ...SETTING, path: 'hv.planes', description: 'Those that it gives their bias', type: 'texts' },
  { ...SETTING, path: 'hv.voltage', description: 'The bias voltage' },
];

test("whoever looks for the bias is offered the supply's voltage first", () => {
  expect(pathsFound('Bias', PARAMETERS)).toEqual(['hv.voltage', 'dut.max_bias']);
  expect(readAxis({ path: 'bias', values: '' }, PARAMETERS).pathProblem).toContain('Try hv.voltage');
});
