import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../runtime/paths.js';
import { parseSetup } from './load-setup.js';
import type { SetupError } from '../formats/toml/problems.js';
import { folderWith, SMALL_SETUP } from './setup.fixture.js';

const resource = (path) => readFileSync(join(packageRoot, 'resources', path), 'utf8');
const withSupply = (keys) => SMALL_SETUP.replace('voltage = "-85V"', keys);
const withDutChip = (chip, text = SMALL_SETUP) =>
  text.replace('[planes.dut]\nchip = "mupix7"', `[planes.dut]\nchip = "${chip}"`);

function remediesOf(text, files = {}): string[] {
  try {
    parseSetup(text, { folder: folderWith(files) });
    return [];
  } catch (error) {
    return (error as SetupError).problems.map(({ remedy }) => remedy);
  }
}

test.each([
  ['voltage = "-85V"', 'max_bias', '60V', '85V'],
  ['compliance = "8uA"', 'max_leakage', '2uA', '8uA'],
])("%s is mended by raising %s while that is below the chip's limit", (asked, key, tight, raised) => {
  const limited = (value) =>
    `${withSupply(asked).replace('[planes.b]', `[planes.b]\n${key} = "${value}"`)}${key} = "${value}"`;
  expect(remediesOf(limited(tight))).toEqual([expect.stringContaining(`raise b.${key} and dut.${key}`)]);
  expect(remediesOf(limited(raised))).toEqual([]);
});

test.each([
  ['voltage = "-95V"', 'bias.max', ['"90V"', '"95V"']],
  ['compliance = "20uA"', 'bias.max_leakage', ['"10uA"', '"20uA"']],
])("%s is beyond the chip's limit, which only a chip file can raise", (asked, key, [limit, raised]) => {
  const text = withSupply(`planes = ["dut"]\n${asked}`);
  for (const own of ['', 'max_bias = "60V"\nmax_leakage = "2uA"']) {
    const remedy = remediesOf(text.replace('planes = ["dut"]', '') + own).find((one) => one.includes(key));
    expect(remedy).toContain(`copy mupix7.toml from Beamdesk's resources folder, raise ${key} in the copy`);
    expect(remedy).not.toMatch(/dut\.max_/);
  }
  const chip = resource('chips/mupix7.toml');
  expect(remediesOf(withDutChip('own.toml', text), { 'own.toml': chip })[0]).toContain(`raise ${key} in own.toml`);
  expect(remediesOf(withDutChip('own.toml', text), { 'own.toml': chip.replace(limit, raised) })).toEqual([]);
});

test('a sensor file without bias gets one problem, and each of its two remedies works', () => {
  const text = withDutChip('mimosa26', withSupply('voltage = "-60V"'));
  const [remedy, ...others] = remediesOf(text);
  expect(others).toEqual([]);
  expect(remedy).toMatch(/^List in hv.planes only .* copy mimosa26.toml .* give its path as dut.chip$/);
  expect(remediesOf(text.replace('"-60V"', '"-60V"\nplanes = ["a", "b", "c"]'))).toEqual([]);
  const copy = resource('sensors/mimosa26.toml') + /bias = {.*}/.exec(remedy)![0];
  expect(remediesOf(text.replace('mimosa26', 'own.toml'), { 'own.toml': copy })).toEqual([]);
});

const external = withDutChip('mimosa26', withSupply('planes = ["a"]'));
const positive = {
  'own.toml': resource('chips/mupix7.toml').replace('{ polarity = "negative"', '{ polarity = "positive"'),
};
const lowVoltage = `${SMALL_SETUP}[devices.lv]\nkind = "hmp4040"\n`;

test.each([
  [/^Remove this key, or copy mimosa26.toml/, `${external}max_bias = "5V"`],
  [/^Remove this key, and set it in that program's/, `${external}threshold = "1V"`],
  [/^Its planes need opposite signs/, withDutChip('own.toml')],
  [/^Try voltage1$/, `${lowVoltage}voltage = "5V"`],
  [
    /^This setup has no planes/,
    'name = "n"\n[pipeline]\nkind = "hit-count"\n[devices.lv]\nkind = "hmp4040"\nplanes = ["a"]',
  ],
])('the remedy is %s', (remedy, text) => {
  expect(remediesOf(text, positive)).toEqual([expect.stringMatching(remedy)]);
});

test.each([
  ['lv.max_voltage', `${lowVoltage}voltage1 = "32V"\nmax_voltage = "LIMIT"`, '32V'],
  ['hv.overvoltage', withSupply('voltage = "-85V"\novervoltage = "LIMIT"'), '85V'],
])('%s can be raised as far as a voltage can go', (key, text, raised) => {
  expect(remediesOf(text.replace('LIMIT', '20V'))).toEqual([expect.stringContaining(`raise ${key}`)]);
  expect(remediesOf(text.replace('LIMIT', raised))).toEqual([]);
});
