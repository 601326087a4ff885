import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ETA_KNOTS, type Plane } from '../../../common/geometry/geometry.js';
import { type Region, regionText, withRegion } from '../../../common/geometry/named-regions.js';
import { withEta } from '../../../common/geometry/plane-constants.js';
import { InputError } from '../../../common/text/errors.js';
import { formatCalibration, formatCoefficients, readCalibration } from '../calibration/calibration-file.js';
import { isCoefficientList, parseCoefficients } from '../calibration/coefficients.js';
import type { Remarks } from './remarks.js';
import type { Entry, Section } from './sections.js';
import { numbersOf, textOf } from './values.js';

// A plane's regions, calibration and η curves, under keys that Corryvreckan passes over.

const REGION_PREFIX = 'beamdesk_region_';
const CALIBRATION_KEY = 'beamdesk_calibration';
const ETA_KEYS = ['beamdesk_eta_x', 'beamdesk_eta_y'];
export const OWN_KEYS = [CALIBRATION_KEY, ...ETA_KEYS];

export const isOwnKey = (key: string): boolean => OWN_KEYS.includes(key) || key.startsWith(REGION_PREFIX);

function curveOf(entry: Entry | undefined): number[] {
  if (!entry) return [];
  const curve = numbersOf(entry);
  if (curve.length === ETA_KNOTS) return curve;
  const problem = `an η curve has ${ETA_KNOTS} numbers, and this has ${curve.length}`;
  throw new InputError(entry.place, problem, 'Remove the line, and learn the curve anew with --eta');
}

/** `folder` is the geometry's, where paths start. */
export function withOwnKeys(plane: Plane, section: Section, folder: string, remarks: Remarks, notes: string[]): Plane {
  const { entries } = section;
  let regions: Region[] | undefined;
  for (const [key, entry] of entries) {
    if (!key.startsWith(REGION_PREFIX)) continue;
    regions = withRegion(regions ?? [], key.slice(REGION_PREFIX.length), textOf(entry), plane, entry.place);
  }
  const given = entries.get(CALIBRATION_KEY);
  const calibration =
    given &&
    (isCoefficientList(textOf(given))
      ? parseCoefficients(textOf(given), given.place)
      : readCalibration(resolve(folder, textOf(given).replaceAll('\\', '/')), plane, notes));
  if (!given && entries.has('calibration_file'))
    remarks.add(section, 'calibration_file is for an EUDAQ2 converter, and is not applied. See --calibration');
  const [x, y] = ETA_KEYS.map((key) => curveOf(entries.get(key)));
  if (!plane.isDut && x.length + y.length > 0) remarks.add(section, 'an η curve has no effect, since this is no DUT');
  return withEta({ ...plane, ...(regions && { regions }), ...(calibration && { calibration }) }, [x, y]);
}

/** A calibration of single pixels is written to `tableFile` in `folder`. */
export function writeOwnKeys(plane: Plane, folder: string, tableFile: string): Record<string, string> {
  const { regions = [], calibration, eta = [] } = plane;
  const keys = regions.map((region) => [REGION_PREFIX + region.name, `"${regionText(region, plane)}"`]);
  if (calibration?.table) writeFileSync(join(folder, tableFile), formatCalibration(calibration, plane));
  if (calibration) keys.push([CALIBRATION_KEY, `"${calibration.table ? tableFile : formatCoefficients(calibration)}"`]);
  for (const [axis, curve] of eta.entries()) if (curve.length > 0) keys.push([ETA_KEYS[axis], curve.join(', ')]);
  return Object.fromEntries(keys) as Record<string, string>;
}
