import fc from 'fast-check';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { geometryOf } from '../../common/setup/setup.js';
import { loadSetup, parseSetup } from './load-setup.js';
import {
  diffSetups,
  formatParameter,
  listParameters,
  withGeometry,
  withParameter,
  withPlaneMask,
  withTrims,
} from './parameters.js';
import { folderWith, SMALL_SETUP, TRIMS } from './setup.fixture.js';
import { editToml } from '../formats/toml/toml-edit.js';

const small = parseSetup(SMALL_SETUP);
const desy = loadSetup('mupix-desy');

test('a change touches nothing but its value', () => {
  const changed = withParameter(small, 'hv.voltage', '-60.50V');
  expect(changed.text).toBe(SMALL_SETUP.replace('-85V', '-60.50V'));
  expect(diffSetups(small, changed)).toEqual([{ path: 'hv.voltage', from: '-85V', to: '-60.5V', isLive: true }]);
});

test('a threshold scan is exact in decimal', () => {
  for (let millivolts = 700; millivolts <= 750; millivolts += 5) {
    expect(withParameter(desy, 'dut.threshold', `${millivolts}mV`).planes[2].thresholdV).toBe(
      Number(`0.${millivolts}`),
    );
  }
});

test('* sets every plane, a missing section is added, and default takes a key out', () => {
  expect(withParameter(small, '*.dacs.VN', '7').planes.map(({ dacs }) => dacs.VN)).toEqual([7, 7, 7, 7]);
  const limited = withParameter(small, 'run.max_events', '1e6');
  expect(limited.run.maxEvents).toBe(1_000_000);
  expect(withParameter(limited, 'run.max_events', 'default').run).toEqual(small.run);
});

test('every parameter takes back its own text', () => {
  const setup = withPlaneMask(desy, 'dut', 'chip', [5, 70]);
  const parameters = listParameters(setup).filter(({ path }) => !/^plane\d/.test(path));
  expect(parameters.length).toBeGreaterThan(50);
  for (const info of parameters) {
    expect(diffSetups(setup, withParameter(setup, info.path, formatParameter(info))), info.path).toEqual([]);
  }
}, 60_000);

test('parameters carry their ranges and marks', () => {
  const byPath = Object.fromEntries(listParameters(desy).map((info) => [info.path, info]));
  expect(byPath['dut.dacs.VN']).toMatchObject({ type: 'integer', min: 0, max: 63, isLive: true, isExpert: true });
  expect(byPath['dut.position']).toMatchObject({ type: 'numbers', unit: 'mm', value: [0, 0, 175], isLive: false });
  expect(byPath['run.max_duration']).toMatchObject({ unit: 's', value: null, isLive: true });
  expect(byPath['simulation.beam_rate']).toMatchObject({ unit: 'Hz', isLive: true });
});

test.each([
  ['dut.treshold', '0.7V', /Try dut.threshold/],
  ['dut.threshold', '0.7', /^dut.threshold: "0.7" has no unit/],
  ['dut.threshold', '0.7V"\nbaseline = "1V', /dut.threshold/],
  ['dut.dacs.VN', '', /whole number/],
  ['dut.chip_mask', '[[1,', /Give a list/],
  ['dut.trim_file', 'near.txt', /full path/],
  ['hv.voltage', '-200V', /beyond/],
])('%s = %j is refused', (path, text, message) => {
  expect(() => withParameter(small, path, text)).toThrow(message);
});

test.each([
  '[p.a.dacs]\nx = 1 # kept\n[p.a]\nk = 1',
  '[p.a]\nk = 1\ndacs.x = 1 # kept',
  '[p.a]\nk = 1\ndacs = { x = 1 } # kept',
  '[p]\na = { k = 1, dacs.x = 1 } # kept',
  'p.a.k = 1\np.a.dacs.x = 1 # kept',
])('another parser agrees with edits of %j', (text) => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (value) => {
      const edited = editToml(text, [
        { keys: ['p', 'a', 'dacs', 'y'], value },
        { keys: ['p', 'a', 'dacs', 'x'], value: undefined },
        { keys: ['p', 'a', 'k'], value: [2] },
      ]);
      expect(parse(edited)).toEqual({ p: { a: { k: [2], dacs: { y: value } } } });
      expect(edited).toContain('# kept');
    }),
    { numRuns: 20 },
  );
});

test('masks and trims of any size need no file on disk', () => {
  const many = Array.from({ length: 300 }, (_, index) => 3 * index);
  const setup = withTrims(
    withPlaneMask(withPlaneMask(small, 'dut', 'chip', many), 'dut', 'analysis', [40, 2]),
    'dut',
    TRIMS,
  );
  expect(setup.planes[3]).toMatchObject({ chipMask: many, trims: TRIMS, geometry: { maskedPixels: [2, 40] } });
  expect(parseSetup(setup.text, { previous: setup })).toEqual(setup);
  expect(() => withParameter(setup, 'dut.serial', 'other')).toThrow(/for sensor "W3-7"/);
  const cleared = withTrims(withPlaneMask(withPlaneMask(setup, 'dut', 'chip', []), 'dut', 'analysis', []), 'dut', []);
  expect(cleared).toEqual(small);
  expect(() => withPlaneMask(small, 'dut', 'chip', [1280])).toThrow(/no pixel 1280/);
  expect(() => withTrims(small, 'dut', TRIMS.with(0, 16))).toThrow(/from 0 to 15/);
});

test('a file that changes under its name is a difference', () => {
  const [a, b] = ['p 1 1', 'p 1 2'].map((mask) =>
    parseSetup(`${SMALL_SETUP}chip_mask_file = "m"`, { folder: folderWith({ m: mask }) }),
  );
  expect(diffSetups(a, b).map(({ path }) => path)).toEqual(['dut.chip_mask_file']);
});

test('an alignment is taken over, and chip masks stay out of the analysis mask', () => {
  const setup = withPlaneMask(desy, 'dut', 'chip', [9]);
  const geometry = structuredClone(geometryOf(setup));
  expect(withGeometry(setup, geometry).text).toBe(setup.text);
  const positionMm = [0.1 + 0.2, -1.5e-7, 175];
  Object.assign(geometry.planes[2], { positionMm, orientationRad: [0, 0, 0.0123], maskedPixels: [4, 9] });
  expect(withGeometry(setup, geometry).planes[2].geometry).toMatchObject({
    positionMm,
    orientationRad: [0, 0, expect.closeTo(0.0123, 15)],
    maskedPixels: [4],
  });
});

test.each([
  ['dut.threshold', '0,735 V', 'threshold = "0.735V"'],
  ['dut.threshold', '739mv', 'threshold = "739mV"'],
  ['dut.position', '0mm 0,5mm 80 mm', 'position = ["0mm", "0.5mm", "80mm"]'],
  ['dut.position', '["0mm","1mm","80mm"]', 'position = ["0mm", "1mm", "80mm"]'],
  ['run.max_events', '200 000', 'max_events = 200000'],
])('%s = %j is written as %s', (path, text, line) => {
  expect(withParameter(desy, path, text).text).toContain(line);
});

test.each([
  ['dut.position', '0 0 80', /Give a list of 3/],
  ['dut.position', '0, 0, 80', /has no unit/],
  ['simulation.beam_rate', '1,234Hz', /thousands or decimals/],
  ['run.max_events', '1,234', /whole number/],
])('%s = %j is not guessed at', (path, text, message) => {
  expect(() => withParameter(desy, path, text)).toThrow(message);
});
