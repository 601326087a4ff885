import { expect, test } from 'vitest';
import { workgroupSizeFor } from './workgroups.js';

test('workgroups are whole subgroups of any adapter, within what kernels and WebGPU allow', () => {
  const widths = [4, 16, 32, 64, 128];
  expect(widths.map((width) => workgroupSizeFor(width))).toEqual([32, 32, 64, 128, 256]);
  expect(widths.map((width) => workgroupSizeFor(width, 1))).toEqual([32, 32, 32, 64, 128]);
  expect(workgroupSizeFor(128, 4)).toBe(256);
});
