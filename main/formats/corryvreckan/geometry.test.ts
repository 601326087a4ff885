import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { InputError } from '../../../common/text/errors.js';
import { sampleData, scratchFolder } from '../../test-data.fixture.js';
import { readGeometry, writeGeometry } from './geometry.js';

const plane = (name: string, zMm: number) =>
  `[${name}]\nnumber_of_pixels = 4, 3\npixel_pitch = 55um, 0.1\nposition = 0, 0, ${zMm}mm\n`;
/** Twelve lines; what follows belongs to plane c. */
const THREE = plane('a', 0) + plane('b', 10) + plane('c', 20);

function read(content: string | Buffer, mask = '') {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'g.conf'), content);
  writeFileSync(join(folder, 'mask #1.txt'), mask);
  return readGeometry(join(folder, 'g.conf'));
}

function rewritten(geometry: ReturnType<typeof readGeometry>) {
  const path = join(scratchFolder(), 'new', 'aligned.conf');
  writeGeometry(geometry, path);
  return readGeometry(path);
}

describe("Corryvreckan's own files", () => {
  it('gives the Mimosa26 planes without the TLU, with their masks', (context) => {
    const { planes } = readGeometry(sampleData(context, 'corryvreckan', 'geometry_mimosa26_telescope.conf'));
    expect(planes.map(({ maskedPixels }) => maskedPixels.length)).toEqual([670, 655, 593, 412, 759, 785, 0]);
    expect(planes[0].maskedPixels).toContain(481 * 1152 + 1);
    expect(planes[2]).toMatchObject({
      isReference: true,
      positionMm: [-1.10334, 0.099171, 305],
      timeResolutionNs: 230_000,
    });
    expect(planes[1].orientationRad[0]).toBeCloseTo(0.027451, 6);
    expect(planes[6]).toMatchObject({ isDut: true, materialBudget: 0.01068, resolutionMm: [0.01, 0.01] });
  });

  it.for(['mimosa26_telescope', 'timepix3_telescope_with_atlaspix_initial'])(
    'writes %s back unchanged',
    (name, context) => {
      const geometry = readGeometry(sampleData(context, 'corryvreckan', `geometry_${name}.conf`));
      expect(rewritten(geometry)).toEqual(geometry);
    },
  );
});

it('reads and writes passive material, combined roles, regions and all kinds of mask', () => {
  const dut = `${plane('d', 5)}role = "dut", "reference"\ntime_offset = -2us\ntime_resolution = -1ns\ncalibration_file = x
    roi = [[0,0], [0,2], [3,2]]\nmask_file = "mask #1.txt" # noisy\n`;
  const foil = '[foil]\nrole = passive\nposition = 0, 0, 1.5cm\nmaterial_budget = 0.002\n';
  const geometry = read(THREE + dut + foil, 'c 1\r\nr\t2\r\n# remark\r\np 3 0\r\np 1 1');
  expect(geometry.scatterers).toEqual([{ name: 'foil', zMm: 15, materialBudget: 0.002 }]);
  expect(geometry.planes[3]).toMatchObject({
    isDut: true,
    isReference: true,
    timeOffsetNs: -2000,
    pitchMm: [0.055, 0.1],
  });
  expect(geometry.planes[3].roi?.flat()).toEqual([0, 0, 0, 2, 3, 2]);
  expect(geometry.planes[3].maskedPixels).toEqual([1, 3, 5, 8, 9, 10, 11]);
  expect(rewritten(geometry)).toEqual(geometry);
});

it('reads a file as Windows editors save it', () => {
  const typed = `\ufeff; remark\n${THREE.replaceAll('position', 'Position').replaceAll('5um', '5UM')}`;
  expect(read(Buffer.from(typed.replaceAll('\n', '\r\n'), 'utf16le'))).toEqual(read(THREE));
});

it.each([
  ['a misspelt key', `${THREE}orientaton = 0,0,0`, /g.conf, line 13: unknown key.*Did you mean orientation\?/],
  ['a doubled key', `${THREE}position = 0,0,0`, /line 13: \[c\] sets position twice/],
  ['a doubled name', THREE + plane('a', 30), /line 13: \[a\] appears twice/],
  ['two planes at one z', THREE + plane('d', 10), /line 16 \(position\): b and d are both at z = 10 mm/],
  ['two references', `${THREE}role = ref\n${plane('d', 5)}role = reference`, /c and d are both the reference/],
  ['hexagonal pixels', `${THREE}coordinates = "hexagonal"`, /line 13.*"hexagonal" is not supported/],
  ['too few tracking planes', `${THREE}role = DUT`, /needs 3 pixel planes that are not DUTs, and the file has 2/],
  ['thirteen planes', Array.from({ length: 13 }, (_, z) => plane(`p${z}`, z)).join(''), /more than 12/],
  ['a huge matrix', THREE.replace('4, 3', '30000, 30000'), /line 2.*30000 x 30000 pixels is not supported/],
  ['a pitch of zero', THREE.replace('55um', '0um'), /line 3.*not above zero/],
  ['a wrong unit', THREE.replace('55um', '55ns'), /line 3.*measures time, not length/],
  ['decimal commas', THREE.replace('0.1', '0,1'), /has 3 values, not 2/],
  ['a missing pitch', THREE.replace(/pixel_pitch.*/, ''), /line 1: \[a\] has no pixel_pitch/],
  ['a missing mask', `${THREE}mask_file = gone.txt`, /line 13.*no file .*gone.txt/],
  ['a mask of another plane', `${THREE}mask_file = "mask #1.txt"`, /#1.txt, line 1: "p 4 0" is outside/],
  ['another kind of file', 'plane,column,row\n', /line 1.*not a line of a Corryvreckan geometry/],
])('refuses %s', (_, content, message) => {
  expect(() => read(content, 'p 4 0')).toThrow(InputError);
  expect(() => read(content, 'p 4 0')).toThrow(message);
});
