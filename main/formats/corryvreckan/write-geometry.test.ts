import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { type Geometry, geometrySchema } from '../../../common/geometry/geometry.js';
import { sampleData, scratchFolder } from '../../test-data.fixture.js';
import { plane, read, THREE } from './geometry.fixture.js';
import { readGeometry, writeGeometry } from './geometry.js';

/** Through JSON and the schema, as an analysis is stored. `sections` holds the text of each. */
function written(geometry: Geometry, folder = scratchFolder()) {
  const path = join(folder, 'aligned.conf');
  writeGeometry(geometrySchema.parse(JSON.parse(JSON.stringify(geometry))), path);
  const parts = readFileSync(path, 'utf8').split('\n\n');
  const sections = Object.fromEntries(parts.map((part) => [part.slice(1, part.indexOf(']')), part]));
  return { sections, again: () => readGeometry(path) };
}

it.for(['mimosa26_telescope', 'timepix3_telescope_with_atlaspix_initial'])(
  "writes Corryvreckan's %s back unchanged",
  (name, context) => {
    const geometry = readGeometry(sampleData(context, 'corryvreckan', `geometry_${name}.conf`));
    const again = written(geometry).again();
    expect(again.planes).toEqual(geometry.planes);
    expect(again.auxiliaries?.length).toBe(geometry.auxiliaries?.length);
  },
);

it('gives Corryvreckan the reference, types, time resolutions and matrices that it demands', () => {
  const others = '[foil]\nrole = passive\nposition = 0, 0, 1.5 cm\n[clock]\nrole = aux\n';
  const { geometry } = read(`${THREE}type = Mimosa26\n${plane('d', 30)}time_resolution = 5ns\n${others}`);
  geometry.scatterers.push({ name: 'window', zMm: 3, materialBudget: 0.002 });
  const { sections, again } = written(geometry);
  expect(Object.keys(sections).filter((name) => sections[name].includes('"reference"'))).toEqual(['a']);
  for (const text of Object.values(sections)) expect(text).toMatch(/^type = "\w+"$/m);
  expect(again().planes.map(({ timeResolutionNs }) => timeResolutionNs)).toEqual([10_000, 10_000, 230_000, 5]);
  expect(sections.a).toMatch(/time_resolution = 10us # assumed/);
  expect(sections.foil).toMatch(/number_of_pixels.*pixel_pitch.*role = "passive"\nposition = 0, 0, 1.5cm/s);
  expect(sections.clock).toContain('role = "auxiliary"');
  expect(again().scatterers).toMatchObject([{ zMm: 15 }, { name: 'window', zMm: 3, materialBudget: 0.002 }]);
});

it('carries foreign keys and other devices, with paths that still lead to their files', () => {
  const keys = 'calibration_file = "../qa/gain.root"\nlut_file = lut.txt\nis_piggy = 1 # remark\n';
  const tlu = '[tlu]\ntype = "tlu"\nnumber_of_pixels = 0, 0\npixel_pitch = 0um, 0um\ntime_resolution = 1ns';
  const { geometry, folder } = read(THREE + keys + tlu, { 'geo/lut.txt': '' });
  const far = written(geometry).sections;
  expect(far.c).toContain(
    `calibration_file = "${folder}/qa/gain.root"\nlut_file = "${folder}/geo/lut.txt"\nis_piggy = 1`,
  );
  expect(far.tlu.trim()).toBe(tlu);
  expect(written(geometry, folder).sections.c).toContain('calibration_file = "qa/gain.root"\nlut_file = "geo/lut.txt"');
});

it('writes masks beside the file, and keeps the name of one that was not read', () => {
  const files = { 'geo/m.txt': 'c 1\np 3 0' };
  const { geometry } = read(`${THREE}mask_file = m.txt`, files);
  expect(written(geometry).again().planes[2].maskedPixels).toEqual([1, 3, 5, 9]);
  const unread = (name: string) => written(read(`${THREE}mask_file = ${name}`, files, { noMasks: true }).geometry);
  expect(unread('m.txt').again().planes[2].maskedPixels).toEqual([1, 3, 5, 9]);
  expect(unread('/far/gone.txt').sections.c).toContain('\n# mask_file = /far/gone.txt');
});

it('writes a region with whole corners', () => {
  const { geometry } = read(`${THREE}roi = [0.5, -0.5], [2.5, -0.5], [2.5, 1.5], [0.5, 1.5]`);
  expect(written(geometry).sections.c).toContain('roi = [[3,0],[3,2],[1,2],[1,0]]');
});

it('gives sections names that Corryvreckan accepts, and reads the true names back', () => {
  const { sections, again } = written(read(plane('up-1', 0) + plane('up_1', 10) + plane('up 1', 20)).geometry);
  expect(Object.keys(sections)).toEqual(['up_1_', 'up_1', 'up_1__']);
  expect(again().planes.map(({ name }) => name)).toEqual(['up-1', 'up_1', 'up 1']);
});

it("carries a DUT's regions, calibration and η curve, under keys of its own", () => {
  const curve = Array.from({ length: 33 }, (_, knot) => knot / 32);
  const keys = [
    'role = dut',
    'beamdesk_region_left = 0-1, *',
    'beamdesk_region_wedge = [[0.5, 0], [4, 0], [4, 3]]',
    'beamdesk_calibration = "../qa/gain.csv"',
    `beamdesk_eta_y = ${curve.join()}`,
  ];
  const text = `${THREE}beamdesk_calibration = gain=2.5, offset=30\n${plane('d', 30)}${keys.join('\n')}`;
  const { geometry, notes } = read(text, { 'qa/gain.csv': 'column,row,gain\n0,0,1.1\n1,0,2.2\n3,2,3.3' });
  const [, , chip, dut] = geometry.planes;
  expect(chip.calibration).toEqual({ model: 'polynomial', coefficients: [30, 2.5, 0, 0] });
  expect(dut).toMatchObject({ regions: [{ name: 'left' }, { name: 'wedge' }], eta: [[], curve] });
  expect(dut.calibration?.table?.varying).toEqual([1]);
  expect(notes).toEqual([expect.stringContaining('lacks 9 pixels')]);
  const { sections, again } = written(geometry);
  expect(sections.d).toContain('beamdesk_calibration = "aligned_calibration_3_d.csv"');
  expect(again().planes.slice(2)).toEqual([chip, dut].map((each) => ({ ...each, timeResolutionNs: 10_000 })));
});

it('applies no calibration_file, and says so', () => {
  const { geometry, notes } = read(`${THREE}calibration_file = gain.csv`, { 'geo/gain.csv': 'column,row,gain\n0,0,2' });
  expect(geometry.planes[2].calibration).toBeUndefined();
  expect(notes).toEqual([expect.stringContaining('is not applied')]);
});
