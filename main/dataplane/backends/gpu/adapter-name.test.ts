import { expect, test } from 'vitest';
import { readableAdapterName } from './adapter-name.js';

test.each([
  ['nvidia-h100-80gb-hbm3', 'NVIDIA H100 80GB HBM3'],
  ['nvidia-geforce-rtx-4090', 'NVIDIA GeForce RTX 4090'],
  ['intel-r-uhd-graphics-630-', 'Intel UHD Graphics 630'],
  ['swiftshader-device-subzero-', 'SwiftShader'],
])('%s reads %s', (given, readable) => {
  expect(readableAdapterName(given)).toBe(readable);
});
