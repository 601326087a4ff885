import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { thresholdHeightV } from '../../../common/setup/chip.js';
import { chipNames, loadChip, parseChip } from './chips.js';

const mupix7 = readFileSync('resources/chips/mupix7.toml', 'utf8');

test('MuPix7 has its matrix and a time stamp that wraps after 4.096 us', () => {
  const { columns, rows, pitchMm, hitWord } = loadChip('mupix7');
  expect([columns, rows, pitchMm]).toEqual([32, 40, [0.103, 0.08]]);
  expect(2 ** hitWord.time.bits * hitWord.time.binNs).toBe(4096);
});

test.each(chipNames())('%s is plain JSON, and its default threshold is on the side of its pulses', (name) => {
  const chip = loadChip(name);
  expect(JSON.parse(JSON.stringify(chip))).toEqual(chip);
  expect(thresholdHeightV(chip, chip.threshold.defaultV, chip.baseline.defaultV)).toBeGreaterThan(0.03);
});

test.each([
  ['trim_bits', 'trim_bitz', /my.toml, line \d+, trim_bitz: unknown key.*trim_bits/],
  ['"16ns"', '"16V"', /hit_word.time.bin: .*measures voltage/],
  ['shift = 16', 'shift = 15', /hit_word.time: it overlaps/],
  ['shift = 16', 'shift = 25', /does not fit in 32 bits/],
  ['columns = 32', 'columns = 300', /cannot hold 300 columns/],
  ['max = "1.8V"', 'max = "2.1V"', /injection.max: 14 bits do not reach/],
  ['default = 20', 'default = 64', /VN does not fit in 6 bits/],
  ['"VNLoad"', '"VN"', /VN is there twice/],
])('a chip file with %s changed to %s is refused', (from, to, message) => {
  expect(() => parseChip(mupix7.replace(from, to), 'my.toml')).toThrow(message);
});

test('a misspelt chip gets a suggestion', () => {
  expect(() => loadChip('mupx10')).toThrow(/Did you mean mupix10/);
});
