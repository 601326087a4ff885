import { dirname } from 'node:path';
import {
  formsTracks,
  type Geometry,
  isAtSameZ,
  MAX_PLANES,
  NO_TRACKS_REASON,
  type Plane,
} from '../../../common/geometry/geometry.js';
import { InputError } from '../../../common/text/errors.js';
import { readHead } from '../input-file.js';
import { decodeText, isText } from '../text-file.js';
import { hasNoPixels, materialBudgetOf, planeOf, positionOf, rolesOf } from './device.js';
import { MaskFinder } from './find-mask.js';
import { keptKeys, NAME_KEY, PLANE_KEYS, standardiseKeys } from './keys.js';
import { readMask } from './masks.js';
import { isOwnKey, withOwnKeys } from './own-keys.js';
import { Remarks } from './remarks.js';
import { readSections, type Section } from './sections.js';
import { textOf } from './values.js';

export { writeGeometry } from './write-geometry.js';

export interface GeometryOptions {
  /** Mask files are sought here first. */
  maskDir?: string;
  noMasks?: boolean;
  /** Whatever was assumed or passed over is added to these. */
  notes?: string[];
}

/** Of a setup, of EUDAQ's files, and of Corryvreckan's own list of modules. */
const OTHER_SECTION = /^\[((pipeline|RunControl|Corryvreckan)\]|(planes|Producer|DataCollector|Monitor)\.)/;
const OWN_KEY =
  /^((number_of_pixels|pixel_pitch|orientation_mode|spatial_resolution)\s*=|position\s*=\s*[-+.\d].*[\s,])/i;

/** Whether a file looks like a Corryvreckan geometry, also a faulty one. */
export function isGeometryFile(path: string): boolean {
  const head = readHead(path, 2 ** 16);
  if (!isText(head)) return false;
  const lines = decodeText(head, path)
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => /^[^#;]/.test(line));
  if (lines.some((line) => OTHER_SECTION.test(line))) return false;
  const isMostlyKeys = 2 * lines.filter((line) => /^(\[.*\]|[\w.:]+\s*=[^(]*)(#.*)?$/.test(line)).length > lines.length;
  return isMostlyKeys && lines.some((line) => OWN_KEY.test(line));
}

function devicesIn(path: string, remarks: Remarks): Section[] {
  const names = new Set<string>();
  return readSections(path, remarks).map((section) => {
    standardiseKeys(section, remarks);
    const ownName = section.entries.get(NAME_KEY);
    const name = (ownName && textOf(ownName)) || section.name;
    if (names.has(name)) throw new InputError(section.place, `${name} appears twice`, 'Give each device its own name');
    names.add(name);
    return { ...section, name };
  });
}

function kindOf(section: Section, remarks: Remarks): 'plane' | 'passive' | 'auxiliary' {
  const roles = rolesOf(section.entries.get('role'));
  if (roles.has('passive')) return 'passive';
  if (roles.has('auxiliary')) return 'auxiliary';
  if (!hasNoPixels(section)) return 'plane';
  const kind = materialBudgetOf(section) > 0 ? 'passive' : 'auxiliary';
  remarks.add(section, `a device without pixels is taken as ${kind}, and is not counted among the planes`);
  return kind;
}

function checkFitsAmong(earlier: Plane[], plane: Plane, { entries, place }: Section): void {
  if (earlier.length === MAX_PLANES) {
    const remedy = 'Set role = "passive" for those that need only count as material';
    throw new InputError(place, `more than ${MAX_PLANES} pixel planes`, remedy);
  }
  const reference = earlier.find((other) => other.isReference);
  if (reference && plane.isReference) {
    const problem = `${reference.name} and ${plane.name} are both the reference`;
    throw new InputError(entries.get('role')?.place ?? place, problem, 'Keep that role for one of them');
  }
}

function remarkOnSharedZ(planes: Plane[], remarks: Remarks): void {
  for (const plane of planes) {
    const beside = planes.filter((other) => isAtSameZ(plane, other));
    if (beside.length === 1) continue;
    const isTrackable = !formsTracks(planes) || beside.filter(({ isDut }) => !isDut).length <= 1;
    const outcome = isTrackable ? 'are taken to stand side by side' : 'all but one need the role "dut" for an analysis';
    remarks.add(plane, `these share z = ${beside[0].positionMm[2]} mm, and ${outcome}`);
  }
}

/** Reads a Corryvreckan geometry file and the mask files that it names. */
export function readGeometry(path: string, { maskDir, noMasks, notes = [] }: GeometryOptions = {}): Geometry {
  const geometry: Geometry = { planes: [], scatterers: [] };
  const folder = dirname(path);
  const remarks = new Remarks();
  const finder = noMasks ? undefined : new MaskFinder(path, maskDir);
  const fileNotes: string[] = [];

  function withMaskAndKeys(section: Section): Plane {
    const plane = withOwnKeys(planeOf(section, remarks), section, folder, remarks, fileNotes);
    checkFitsAmong(geometry.planes, plane, section);
    const mask = section.entries.get('mask_file');
    if (mask && finder) plane.maskedPixels = readMask(finder.find(textOf(mask), mask.place), plane, fileNotes);
    else if (mask) remarks.add(section, 'the mask file is not read');
    const isUnread = (key: string): boolean =>
      key === 'mask_file' ? !finder : !PLANE_KEYS.includes(key) && !isOwnKey(key);
    const keys = keptKeys(section, folder, isUnread);
    return Object.keys(keys).length > 0 ? { ...plane, keptKeys: keys } : plane;
  }

  for (const section of devicesIn(path, remarks)) {
    const kind = kindOf(section, remarks);
    if (kind === 'plane') {
      geometry.planes.push(withMaskAndKeys(section));
      continue;
    }
    const device = { name: section.name, keptKeys: keptKeys(section, folder) };
    if (kind === 'auxiliary') (geometry.auxiliaries ??= []).push(device);
    else
      geometry.scatterers.push({ ...device, zMm: positionOf(section)[2], materialBudget: materialBudgetOf(section) });
  }
  if (geometry.planes.length === 0) {
    throw new InputError(path, 'it describes no pixel plane', 'Add a [section] with number_of_pixels and pixel_pitch');
  }
  remarkOnSharedZ(geometry.planes, remarks);
  notes.push(...remarks.notesOn(path), ...(finder?.notes() ?? []), ...new Set(fileNotes));
  if (!formsTracks(geometry.planes)) notes.push(`${path}: there will be no tracks, since ${NO_TRACKS_REASON}.`);
  return geometry;
}
