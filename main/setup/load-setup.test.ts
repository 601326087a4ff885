import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { geometrySchema } from '../../common/geometry/geometry.js';
import { geometryOf } from '../../common/setup/setup.js';
import { packageRoot } from '../runtime/paths.js';
import { loadSetup, parseSetup, presetNames } from './load-setup.js';
import { exportSetup } from './parameters.js';
import { folderWith, SMALL_SETUP, TRIMS, trimTable } from './setup.fixture.js';

const plus = (lines) => `${SMALL_SETUP}${lines}\n`;
const swap = (from, to) => SMALL_SETUP.replace(from, to);

test.each(presetNames())('%s is simulated, on loopback, plain JSON, and if a telescope has a dut', (name) => {
  const setup = loadSetup(name);
  expect(setup.name).toBe(name);
  expect(setup.simulation).toBeDefined();
  expect(new Set(setup.devices.map(({ settings }) => settings.host))).toEqual(new Set(['127.0.0.1']));
  expect(JSON.parse(JSON.stringify(setup))).toStrictEqual(setup);
  if (setup.pipeline.kind !== 'telescope') return;
  const { planes } = geometrySchema.parse(geometryOf(setup));
  expect(planes.filter(({ isDut }) => isDut).map((plane) => plane.name)).toEqual(['dut']);
});

test("the MuPix7 presets have Grzesik's positions", () => {
  const zMm = (name) => loadSetup(name).planes.map(({ geometry }) => geometry.positionMm[2]);
  expect([zMm('mupix-desy'), zMm('mupix-mami')]).toEqual([
    [0, 62, 175, 256],
    [0, 36, 82, 126],
  ]);
  expect(() => loadSetup('mupix-dsey')).toThrow(/Try mupix-desy/);
});

test('values arrive in the declared units, and defaults come from the chip', () => {
  const setup = parseSetup(
    plus(`threshold = "715 mV"\ndacs.VN = 0x1f\norientation = ["0deg", "180°", "−2mrad"]\nresolution = ["30µm", "0.02mm"]
[passive.window]\nz = "-0.1m"\nmaterial = 0.003\n[run]\nmax_duration = "2min"`),
  );
  expect(setup.planes[3]).toMatchObject({
    thresholdV: 0.715,
    baselineV: 0.8,
    dacs: { VN: 31, VNLoad: 5 },
    maxBiasV: 90,
  });
  expect(setup.planes[3].geometry).toMatchObject({
    columns: 32,
    resolutionMm: [0.03, 0.02],
    orientationRad: [0, Math.PI, expect.closeTo(-0.002, 15)],
  });
  expect(setup.scatterers).toEqual([{ name: 'window', zMm: -100, materialBudget: 0.003 }]);
  expect(setup.run.maxDurationS).toBe(120);
  expect(setup.simulation).toBeUndefined();
});

test.each([
  [/line 21, dut.treshold: unknown key. Try threshold/, plus('treshold = "0.7V"')],
  [/line 21.*Try threshold/, plus('thresholdV = 0.7')],
  [/line 21.*Try VNFoll/, plus('dacs.VNFol = 3')],
  [/line 21.*whole number from 0 to 63/, plus('dacs.VN = 64')],
  [/line 21.*without quotes/, plus('dacs.VN = "12"')],
  [/pipeline has no momentum[^]*pipeline has no planes/, swap('"telescope"', '"hit-count"\nmomentum = "4GeV"')],
  [/line 21.*Move it to \[run\]/, plus('max_duration = "5s"')],
  [/line 21.*Move it to \[devices.NAME\] with kind = "keithley-2450"/, plus('voltage = "-5V"')],
  [/line 21.*unknown key. Try alarms/, plus('[alarm]')],
  [/line 21.*unknown key/, plus('__proto__.x = 1')],
  [/line 21.*0.7 has no unit/, plus('threshold = 0.7')],
  [/line 21.*length, not voltage/, plus('threshold = "0.7mm"')],
  [/line 21.*Write "0.7V"/, plus('threshold = 0.7V')],
  [/line 21.*typographic quotes/, plus('threshold = “0.7V”')],
  [/line 21.*from 0.4V to 1.2V/, plus('threshold = "700V"')],
  [/line 21.*not below the baseline/, plus('threshold = "0.81V"')],
  [/line 21.*not below the baseline/, plus('threshold = "0.79999V"')],
  [/line 21.*not above the baseline/, plus('threshold = "1V"').replaceAll('mupix7', 'mupix10')],
  [/line 21.*from 0V to 90V/, plus('max_bias = "200V"')],
  [/line 6, hv.voltage.*dut/, plus('max_bias = "60V"')],
  [/line 6, hv.voltage.*beyond/, swap('-85V', '-95V')],
  [/line 6, hv.voltage.*negative/, swap('-85V', '85V')],
  [/line 22.*from 0 to 31/, plus('chip_mask = [[1, 1],\n[32, 0]]')],
  [/line 21, dut.trim_file: .*gone.txt: no such file/, plus('trim_file = "gone.txt"')],
  [/line 21, dut.chip_mask_file: .*gone.txt: no such file/, plus('chip_mask_file = "gone.txt"')],
  [/line 21.*defined twice/, plus('[planes.a]')],
  [/line 21.*taken by \[planes.dut\]/, plus('[devices.DUT]\nkind = "scpi-stage"')],
  [/line 7.*reserved/, swap('planes.a', 'planes.run')],
  [/line 7.*cannot be a name/, swap('planes.a', 'planes."a.b"')],
  [/line 7.*no names/, swap(/\[planes.a\][^]*/, '[[planes]]')],
  [/line 5.*Try keithley-2450/, swap('keithley-2450', 'keithly-2450')],
  [/line 8.*Try mupix7/, swap('mupix7', 'MuPix7')],
  [/line 7, a.position: is missing/, swap(/position.*\n/, '')],
  [/line 12.*a is at z = 0mm too/, swap('2cm', '0cm')],
  [/line 21.*edge-on/, plus('orientation = ["0deg", "90deg", "0deg"]')],
  [/name: is missing/, ''],
])('refused with %s', (message, text) => {
  expect(() => parseSetup(text, { place: 'my.toml', folder: folderWith() })).toThrow(message);
});

test('an editor gets every problem, with its position', () => {
  const problems = [
    { line: 21, column: 3, path: 'dut.injection', problem: '1 has no unit', remedy: 'Write it like "1V"' },
    { line: 23, column: 1, path: 'run.rollover', problem: 'unknown key', remedy: 'Try roll_over' },
  ];
  const text = plus('  injection = 1\n[run]\nrollover = true');
  expect(() => parseSetup(text)).toThrow(expect.objectContaining({ problems }));
});

const micro = plus('resolution = ["30µm", "20µm"]');
test.each([
  ['BOM and CRLF', `\uFEFF${micro.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\uFEFF${micro}`, 'utf16le')],
  ['Windows-1252', Buffer.from(micro, 'latin1')],
  ['Windows-1252 after a long head', Buffer.from(`# ${'-'.repeat(5000)}\n${micro}`, 'latin1')],
])('a file in %s is read', (_, content) => {
  expect(loadSetup(join(folderWith({ 's.toml': content }), 's.toml')).planes).toEqual(parseSetup(micro).planes);
});

test('a setup stands alone once its files are read, and exports them again', () => {
  const chip = readFileSync(join(packageRoot, 'resources/chips/mupix7.toml'), 'utf8').replace('"0.73V"', '"0.66V"');
  const text = plus('trim_file = "t.csv"\nchip_mask_file = "m.txt"\nchip_mask = [[1, 0]]');
  const folder = folderWith({
    's.toml': text.replace('"mupix7"', '"own.toml"'),
    'own.toml': chip,
    't.csv': trimTable(';'),
    'm.txt': 'p 2 1',
  });
  const setup = loadSetup(join(folder, 's.toml'));
  rmSync(folder, { recursive: true });
  expect(setup.planes[0].thresholdV).toBe(0.66);
  expect(setup.planes[3]).toMatchObject({ trims: TRIMS, chipMask: [1, 34] });
  expect(parseSetup(setup.text, { previous: JSON.parse(JSON.stringify(setup)) })).toEqual(setup);

  const [path, ...copies] = exportSetup(setup, join(folderWith(), 'out.toml'));
  expect(copies).toHaveLength(3);
  expect(loadSetup(path).planes).toEqual(setup.planes.map((plane) => ({ ...plane, chip: expect.any(String) })));
});

test.each([
  [/line 2: "16" is not a trim/, trimTable().replace('0,0,0', '0,0,16')],
  [/line 2: "3,5" is not a trim/, trimTable(';').replace('0;0;0', '0;0;3,5')],
  [/column 31, row 39 has no trim/, trimTable().replace(/\n.*$/, '')],
  [/listed twice/, `${trimTable()}\n0,0,1`],
  [/for sensor "W3-8", not "W3-7"/, `# serial: W3-8\n${trimTable()}`],
  [/40 lines of 32 trims/, `${'0 '.repeat(40)}\n`.repeat(32)],
])('trims are refused with %s', (message, content) => {
  expect(() => parseSetup(plus('trim_file = "t"'), { folder: folderWith({ t: content }) })).toThrow(message);
});

test("trims are read from NumPy's savetxt", () => {
  const grid = TRIMS.map((trim, pixel) => trim.toExponential(18) + (pixel % 32 === 31 ? '\n' : ' ')).join('');
  expect(parseSetup(plus('trim_file = "t"'), { folder: folderWith({ t: grid }) }).planes[3].trims).toEqual(TRIMS);
});
