import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { geometrySchema } from '../../../common/geometry/geometry.js';
import { InputError } from '../../../common/text/errors.js';
import { sampleData } from '../../test-data.fixture.js';
import { damaged, PROPERTY } from '../eudaq/eudaq.fixture.js';
import { folderOf, plane, read, THREE } from './geometry.fixture.js';
import { isGeometryFile, readGeometry, writeGeometry } from './geometry.js';

const TLU = '[TLU_0]\ntype = tlu\nnumber_of_pixels = 0, 0\npixel_pitch = 0um, 0um\nposition = 0, 0, 50m\n';

it("gives the Mimosa26 planes of Corryvreckan's own file, with their masks and without a note", (context) => {
  const notes: string[] = [];
  const { planes } = readGeometry(sampleData(context, 'corryvreckan', 'geometry_mimosa26_telescope.conf'), { notes });
  expect(planes.map(({ maskedPixels }) => maskedPixels.length)).toEqual([670, 655, 593, 412, 759, 785, 0]);
  expect(planes[0].maskedPixels).toContain(481 * 1152 + 1);
  expect(planes[2]).toMatchObject({
    isReference: true,
    positionMm: [-1.10334, 0.099171, 305],
    timeResolutionNs: 230_000,
  });
  expect(planes[1].orientationRad[0]).toBeCloseTo(0.027451, 6);
  expect(planes[6]).toMatchObject({ isDut: true, materialBudget: 0.01068, resolutionMm: [0.01, 0.01] });
  expect(notes).toEqual([]);
});

it('reads passive material, combined roles and regions', () => {
  const dut = `${plane('d', 5)}role = "dut", "reference"\ntime_offset = -2us\ntime_resolution = -1ns
    roi = [[0,0], [0,2], [3,2]] # a corner\n`;
  const { geometry, notes } = read(
    `${THREE}${dut}[foil]\nrole = passive\nposition = 0, 0, 1.5cm\nmaterial_budget = 0.002`,
  );
  expect(geometry.scatterers).toMatchObject([{ name: 'foil', zMm: 15, materialBudget: 0.002 }]);
  expect(geometry.planes[3]).toMatchObject({
    isDut: true,
    isReference: true,
    timeOffsetNs: -2000,
    pitchMm: [0.055, 0.1],
  });
  expect(geometry.planes[3].roi?.flat()).toEqual([0, 0, 0, 2, 3, 2]);
  expect(notes).toEqual([]);
});

it.each([
  ['a file as Windows editors save it', Buffer.from(`\ufeff; remark\n${THREE}`.replaceAll('\n', '\r\n'), 'utf16le')],
  ['keys and units in capitals', THREE.replaceAll('position', 'Position').replaceAll('5um', '5UM')],
  ['values between blanks', THREE.replaceAll(', ', ' \t')],
  ['a blank before a unit', THREE.replaceAll('5um', '5 µm').replaceAll('mm', ' mm')],
  ['values in brackets', THREE.replaceAll('4, 3', '[4,3]')],
  ['a zero with any unit', THREE.replaceAll('0, 0,', '0deg, 0.0ns,')],
  ['the last of repeated keys', THREE.replaceAll(']\n', ']\nposition = 1, 2, 3\n')],
  ['a section that is there twice', THREE + plane('b', 10)],
])('reads %s', (_, content) => {
  expect(read(content).geometry).toEqual(read(THREE).geometry);
});

it.each([
  [`${THREE}is_piggy = 1\n${plane('d', 30)}is_piggy = 0`, /g.conf, \[c\], \[d\]: the key is_piggy has no effect[^;]*$/],
  [`${THREE}orientaton = 0,0,0`, /orientaton has no effect.*misspelling of orientation\./],
  [`${THREE}position = 0,0,30`, /\[c\]: position is set more than once/],
  [`${THREE}resolution = 4um, 4um`, /resolution is read as spatial_resolution/],
  [`${THREE}spatial_resolution = 0, 0`, /pitch \/ √12 is taken/],
  [`${THREE}orientation = 0, 180, 0`, /is in radians/],
  [THREE.replace('55um', '55'), /\[a\]: a pitch of 55 x 0.1 mm is unusual/],
  [`${THREE}roi = [0, 0], [2, 2]`, /holds no pixel/],
  [THREE + plane('b', 10), /\[b\]: the section is repeated/],
  [TLU + THREE, /\[TLU_0\]: a device without pixels is taken as auxiliary/],
  [
    `${THREE}${plane('d', 5)}role = dut\n${plane('e', 5)}role = dut`,
    /\[d\], \[e\]: these share z = 5 mm.*side by side/,
  ],
  [THREE + plane('d', 10), /\[b\], \[d\]: these share z = 10 mm.*need the role "dut"/],
  [plane('a', 0), /there will be no tracks/],
  [`${THREE}role = DUT`, /there will be no tracks/],
])('accepts an oddity with one note: %#', (content, note) => {
  expect(read(content).notes).toEqual([expect.stringMatching(note)]);
});

it('counts no device without pixels among the planes, but keeps its material', () => {
  const tile = '[tile]\nnumber_of_pixels = 0, 0\nposition = 0, 0, 7\nmaterial_budget = 0.01\n';
  const { geometry } = read(TLU + tile + THREE);
  expect(geometry).toMatchObject({
    planes: [{ name: 'a' }, { name: 'b' }, { name: 'c' }],
    scatterers: [{ name: 'tile', zMm: 7, materialBudget: 0.01 }],
    auxiliaries: [{ name: 'TLU_0' }],
  });
});

it.each([
  ['two devices of one name', THREE + plane('a', 30), /line 13: \[a\] appears twice, with another position/],
  ['two references', `${THREE}role = ref\n${plane('d', 5)}role = reference`, /c and d are both the reference/],
  ['hexagonal pixels', `${THREE}coordinates = "hexagonal"`, /line 13.*"hexagonal" is not supported/],
  ['a moving plane', `${THREE}position = "[0]*x", "0", "20"`, /line 13.*changes with time/],
  ['thirteen planes', Array.from({ length: 13 }, (_, z) => plane(`p${z}`, z)).join(''), /more than 12/],
  ['no plane', TLU, /describes no pixel plane/],
  ['too many lines', THREE + '\n'.repeat(10_000), /at most 10000 lines/],
  ['a huge matrix', THREE.replace('4, 3', '30000, 30000'), /line 2.*30000 x 30000 pixels is not supported/],
  ['a pitch of zero', THREE.replace('55um', '0um'), /line 3.*not above zero/],
  ['a wrong unit', THREE.replace('55um', '55ns'), /line 3.*measures time, not length/],
  ['decimal commas', THREE.replace('0.1', '0,1'), /has 3 values, not 2/],
  ['a missing pitch', THREE.replace(/pixel_pitch.*/, ''), /line 1: \[a\] has no pixel_pitch/],
  ['another kind of file', 'plane,column,row\n', /line 1.*not a line of a Corryvreckan geometry/],
])('refuses %s', (_, content, message) => {
  expect(() => read(content)).toThrow(InputError);
  expect(() => read(content)).toThrow(message);
});

it.each([
  [true, THREE],
  [true, '# begun\n[a]\nposition = 0mm, 0mm, 5mm\nthis line is wrong'],
  [false, 'event,plane,column,row\n0,a,1,2\n'],
  [false, '[pipeline]\nkind = "telescope"\n[planes.a]\norientation_mode = "xyz"\n'],
  [false, '[Producer.stage]\nposition = 1, 2\n'],
  [false, 'import os\npixel_pitch = float(size)\nprint(pixel_pitch)\n'],
  [false, Buffer.of(1, 0, 0, 0, 2)],
  [false, ''],
])('tells a geometry from other files: %#', (expected, content) => {
  expect(isGeometryFile(join(folderOf({ file: content }), 'file'))).toBe(expected);
});

it('refuses a cut or corrupted geometry, or gives one that can be stored, written and read again', () => {
  const whole = `${TLU}${THREE}role = "dut"\nroi = [[0,0],[0,2],[3,2]]\nmask_file = "/far/m.txt"\nown = 'x'\n`;
  const folder = folderOf({ 'out/m.txt': 'p 1 1' });
  const check = ({ bytes }: { bytes: Buffer }) => {
    let geometry;
    try {
      ({ geometry } = read(bytes, { 'm.txt': 'p 1 1' }));
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
      return;
    }
    writeGeometry(geometrySchema.parse(geometry), join(folder, 'out', 'g.conf'));
    const placed = ({ planes }: typeof geometry) =>
      planes.map(({ positionMm, maskedPixels }) => [positionMm, maskedPixels]);
    expect(placed(readGeometry(join(folder, 'out', 'g.conf')))).toEqual(placed(geometry));
  };
  fc.assert(fc.property(damaged(Buffer.from(whole)), check), PROPERTY);
});
