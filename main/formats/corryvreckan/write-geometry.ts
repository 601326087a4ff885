import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import { InputError, messageOf } from '../../../common/text/errors.js';
import type { Geometry, Plane } from '../../../common/geometry/geometry.js';
import { writeMask } from './masks.js';

/** Fifteen digits hide the noise of converting units, so 186.43deg is written as it was read. */
function withUnit(values: number[], unit: string, scale = 1): string {
  return values.map((value) => `${Number((value * scale).toPrecision(15))}${unit}`).join(', ');
}

function sectionText(name: string, entries: Record<string, string | number | undefined>): string {
  const lines = Object.entries(entries).flatMap(([key, value]) => (value === undefined ? [] : `${key} = ${value}\n`));
  return `[${name}]\n${lines.join('')}`;
}

function planeText(plane: Plane, maskFile?: string): string {
  const roles = [...(plane.isReference ? ['"reference"'] : []), ...(plane.isDut ? ['"dut"'] : [])];
  return sectionText(plane.name, {
    type: `"${plane.type}"`,
    role: roles.join(', ') || undefined,
    number_of_pixels: `${plane.columns}, ${plane.rows}`,
    pixel_pitch: withUnit(plane.pitchMm, 'um', 1000),
    position: withUnit(plane.positionMm, 'mm'),
    orientation: withUnit(plane.orientationRad, 'deg', 180 / Math.PI),
    orientation_mode: `"${plane.orientationMode}"`,
    spatial_resolution: plane.resolutionMm && withUnit(plane.resolutionMm, 'um', 1000),
    time_resolution: plane.timeResolutionNs && withUnit([plane.timeResolutionNs], 'ns'),
    time_offset: plane.timeOffsetNs === 0 ? undefined : withUnit([plane.timeOffsetNs], 'ns'),
    material_budget: plane.materialBudget,
    roi: plane.roi?.map((corner) => `[${corner.join(', ')}]`).join(', '),
    mask_file: maskFile && `"${maskFile}"`,
  });
}

/** Writes a Corryvreckan geometry file, and beside it a mask file for each plane with masked pixels. */
export function writeGeometry(geometry: Geometry, path: string): void {
  const scatterers = geometry.scatterers.map(({ name, zMm, materialBudget }) =>
    sectionText(name, {
      type: '"material"',
      role: '"passive"',
      // Corryvreckan asks a matrix of every device that is not auxiliary.
      number_of_pixels: '1, 1',
      pixel_pitch: '100mm, 100mm',
      position: withUnit([0, 0, zMm], 'mm'),
      material_budget: materialBudget,
    }),
  );
  try {
    mkdirSync(dirname(path), { recursive: true });
    const planes = geometry.planes.map((plane, index) => {
      if (plane.maskedPixels.length === 0) return planeText(plane);
      // The index keeps names apart that differ only in characters unfit for a file name.
      const maskFile = `${parse(path).name}_mask_${index}_${plane.name}.txt`.replace(/[^\w.-]/g, '_');
      writeMask(join(dirname(path), maskFile), plane);
      return planeText(plane, maskFile);
    });
    writeFileSync(path, [...planes, ...scatterers].join('\n'));
  } catch (error) {
    throw new InputError(
      path,
      `cannot be written (${messageOf(error)})`,
      'Choose a file in a folder that you may change',
    );
  }
}
