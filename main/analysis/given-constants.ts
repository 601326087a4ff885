import type { Calibration } from '../../common/geometry/calibration.js';
import type { Geometry, Plane } from '../../common/geometry/geometry.js';
import { type Region, withRegion } from '../../common/geometry/named-regions.js';
import { withCalibration } from '../../common/geometry/plane-constants.js';
import type { GivenConstants } from '../../common/review/given-constants.js';
import { InputError } from '../../common/text/errors.js';
import { choicesFor } from '../../common/text/suggest.js';
import { calibrationChoiceOf } from '../formats/calibration/calibration-choice.js';
import { readCalibration } from '../formats/calibration/calibration-file.js';
import { parseCoefficients } from '../formats/calibration/coefficients.js';
import { quoted } from '../formats/input-file.js';

/** Without a name, the only DUT, or the only plane. */
function planeFor(name: string | undefined, planes: Plane[], place: string, example: string): Plane {
  const duts = planes.length === 1 ? planes : planes.filter(({ isDut }) => isDut);
  if (name === undefined) {
    if (duts.length === 1) return duts[0];
    throw new InputError(place, `there are ${duts.length} DUTs`, `Name the plane, as in ${example}`);
  }
  const plane = planes.find((candidate) => candidate.name === name);
  if (plane) return plane;
  const names = planes.map((known) => known.name);
  throw new InputError(place, `there is no plane ${quoted(name)}`, choicesFor(name, names));
}

const REGION_EXAMPLE = 'dut:left=0-19,0-31';

function regionsOf(typed: string[], planes: Plane[]): Map<string, Region[]> {
  const regions = new Map<string, Region[]>();
  for (const text of typed) {
    const place = `--region ${quoted(text)}`;
    const [, owner, name, shape] = (/^(?:([^=]*):)?([^=:]*)=(.*)$/.exec(text) ?? []) as (string | undefined)[];
    if (name === undefined) throw new InputError(place, 'it has no name', `Write it like ${REGION_EXAMPLE}`);
    const plane = planeFor(owner?.trim(), planes, place, REGION_EXAMPLE);
    const isReplaced = (own: Region): boolean => own.name.toLowerCase() === name.trim().toLowerCase();
    // One of the geometry's own gives way to a flag of its name.
    const others = (regions.get(plane.name) ?? plane.regions ?? []).filter(
      (region) => !(plane.regions?.includes(region) && isReplaced(region)),
    );
    regions.set(plane.name, withRegion(others, name.trim(), shape!, plane, place));
  }
  return regions;
}

function calibrationsOf(typed: string[], planes: Plane[], notes: string[]): Map<string, Calibration | undefined> {
  const calibrations = new Map<string, Calibration | undefined>();
  for (const text of typed) {
    const place = `--calibration ${quoted(text)}`;
    const { plane: name, path, coefficients } = calibrationChoiceOf(text);
    const plane = planeFor(name, planes, place, 'dut=gain.csv');
    if (calibrations.has(plane.name)) throw new InputError(place, `${plane.name} has two`, 'Keep one of the two');
    if (path === '') throw new InputError(place, 'nothing follows the plane', 'Give a file, or gain=60,offset=800');
    if (coefficients) calibrations.set(plane.name, parseCoefficients(coefficients, place));
    else calibrations.set(plane.name, path === undefined ? undefined : readCalibration(path, plane, notes));
  }
  return calibrations;
}

/** Reads and checks what a request gives for these planes. The result adds that to any geometry of them. */
export function constantsAdder(
  given: GivenConstants,
  { planes }: Geometry,
  notes: string[],
): (geometry: Geometry) => Geometry {
  const regions = regionsOf(given.regions ?? [], planes);
  const calibrations = calibrationsOf(given.calibrations ?? [], planes, notes);
  return (geometry) => {
    const found: string[] = [];
    const changed = geometry.planes.map((own) => {
      const plane = regions.has(own.name) ? { ...own, regions: regions.get(own.name) } : own;
      return calibrations.has(own.name) ? withCalibration(plane, calibrations.get(own.name), found) : plane;
    });
    notes.push(...found.filter((note) => !notes.includes(note)));
    return { ...geometry, planes: changed };
  };
}

export const withGivenConstants = (geometry: Geometry, given: GivenConstants, notes: string[]): Geometry =>
  constantsAdder(given, geometry, notes)(geometry);
