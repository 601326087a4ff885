import { join } from 'node:path';
import { expect, it } from 'vitest';
import { coefficientsOf } from '../../common/geometry/calibration.js';
import { loadSetup, parseSetup } from './load-setup.js';
import { diffSetups, exportSetup, withParameter } from './parameters.js';
import { folderWith, SMALL_SETUP } from './setup.fixture.js';

const read = (keys, files = {}) => parseSetup(SMALL_SETUP + keys, { folder: folderWith(files) });
const dutOf = (setup) => setup.planes[3].geometry;

it("reads a DUT's regions and calibration, which cannot change during a run", () => {
  const setup = read('regions.left = "0-15,*"\nregions.wedge = [[0, 0], [9, 0], [0, 9]]\ncalibration = { gain = 60 }');
  expect(dutOf(setup)).toMatchObject({
    regions: [{ name: 'left', corners: expect.arrayContaining([[16, 40]]) }, { name: 'wedge' }],
    calibration: { model: 'polynomial', coefficients: [0, 60, 0, 0] },
  });
  const changed = withParameter(withParameter(setup, 'dut.regions', '{ top = "*,39" }'), 'dut.calibration', 'default');
  expect(diffSetups(setup, changed)).toMatchObject([
    { path: 'dut.regions', to: '{ top = "0-31,39-39" }', isLive: false },
    { path: 'dut.calibration', from: '{ gain = 60 }', isLive: false },
  ]);
});

it('keeps a calibration table through changes and an export', () => {
  const setup = read('calibration_file = "gain.csv"', { 'gain.csv': 'column,row,gain\n0,0,50\n1,0,70\n3,2,60' });
  expect([0, 1, 2].map((pixel) => coefficientsOf(dutOf(setup).calibration)[4 * pixel + 1])).toEqual([50, 70, 60]);
  expect(setup.notes).toEqual([expect.stringContaining('lacks 1277 pixels')]);
  const [path] = exportSetup(withParameter(setup, 'dut.threshold', '0.73V'), join(folderWith(), 'out.toml'));
  expect(dutOf(loadSetup(path))).toEqual(dutOf(setup));
});

it.for([
  ['regions.left = "0-32,*"', /line 21, dut.regions.left: dut has the columns 0 to 31/],
  ['regions.left = 3', /line 21, dut.regions.left: 3 is not allowed. Give columns and rows/],
  ['regions = { up = "*,*", Up = "*,*" }', /two regions named Up/],
  ['[planes.a.regions]\nleft = "*,*"', /line 22, a.regions.left: a is no DUT/],
  ['calibration = { slope = 3 }', /line 21, dut.calibration: there is no calibration with only "slope"/],
  ['calibration.gain = 3\ncalibration_file = "c.csv"', /has a calibration_file too/],
  ['eta_x = [0, 1]', /Give 33 numbers/],
])('refuses %s', ([keys, problem]) => {
  expect(() => read(keys)).toThrow(problem);
});
