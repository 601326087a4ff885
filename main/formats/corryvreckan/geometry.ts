import { InputError } from '../../../common/text/errors.js';
import {
  type Geometry,
  MAX_PIXELS_PER_PLANE,
  MAX_PIXELS_PER_SIDE,
  MAX_PLANES,
  MIN_PLANES,
  type Pair,
  type Plane,
  planeSchema,
} from '../../../common/geometry/geometry.js';
import { quoted, readHead } from '../input-file.js';
import { decodeText, isText } from '../text-file.js';
import { MaskFinder } from './find-mask.js';
import { readMask } from './masks.js';
import { type Entry, readSections, type Section } from './sections.js';
import { keywordOf, numbersOf, partsOf, polygonOf, positiveLengthsMm, quantitiesOf, textOf } from './values.js';

export { writeGeometry } from './write-geometry.js';

const KEYS = [
  'type',
  'role',
  'coordinates',
  'number_of_pixels',
  'pixel_pitch',
  'position',
  'orientation',
  'orientation_mode',
  'spatial_resolution',
  'resolution', // The name of spatial_resolution in early versions.
  'time_resolution',
  'time_offset',
  'material_budget',
  'roi',
  'mask_file',
  // These serve Corryvreckan's own decoders, or layouts that `coordinates` and `position` refuse.
  'calibration_file',
  'alignment_update_granularity',
  'position_parameters',
  'orientation_parameters',
  'big_pixels',
  'big_pixel_spatial_resolution',
  'number_of_strips',
  'angular_pitch',
  'row_radius',
  'stereo_angle',
] as const;
type Key = (typeof KEYS)[number];
type Detector = Section<Key>;

const ROLES = ['none', 'reference', 'dut', 'auxiliary', 'passive'] as const;
type Role = (typeof ROLES)[number];
const SHORT_ROLES = new Map<string, Role>([
  ['ref', 'reference'],
  ['aux', 'auxiliary'],
]);

/** Planes nearer than this give a track no lever arm. */
const MIN_PLANE_SPACING_MM = 1e-3;

function rolesOf({ entries: { role } }: Detector): Set<Role> {
  if (!role) return new Set();
  const roles = new Set(
    partsOf(role).map((part) => SHORT_ROLES.get(part.value.toLowerCase()) ?? keywordOf(part, ROLES)),
  );
  roles.delete('none');
  if (roles.size > 1 && (roles.has('auxiliary') || roles.has('passive'))) {
    throw new InputError(role.place, 'an auxiliary or passive device can have no other role', 'Keep one role');
  }
  return roles;
}

function required(detector: Detector, key: Key, example: string): Entry {
  const entry = detector.entries[key];
  if (entry) return entry;
  const remedy = `Add a line such as "${key} = ${example}", or role = "auxiliary" if the device has no pixels`;
  throw new InputError(detector.place, `[${detector.name}] has no ${key}`, remedy);
}

function pixelCountsOf(entry: Entry): Pair {
  const [columns, rows] = numbersOf(entry, 2);
  const fits = (count: number): boolean => Number.isInteger(count) && count >= 1 && count <= MAX_PIXELS_PER_SIDE;
  if (fits(columns) && fits(rows) && columns * rows <= MAX_PIXELS_PER_PLANE) return [columns, rows];
  const remedy = `Give whole numbers from 1 to ${MAX_PIXELS_PER_SIDE}, with at most ${MAX_PIXELS_PER_PLANE} pixels in all`;
  throw new InputError(entry.place, `a matrix of ${columns} x ${rows} pixels is not supported`, remedy);
}

function materialBudgetOf({ entries: { material_budget: entry } }: Detector): number {
  if (!entry) return 0;
  const [budget] = numbersOf(entry, 1);
  if (budget >= 0) return budget;
  throw new InputError(entry.place, `${budget} is negative`, 'Give x/X0 as a fraction, like 0.00075');
}

function planeOf(detector: Detector, roles: Set<Role>): Plane {
  const { entries } = detector;
  if (entries.coordinates && textOf(entries.coordinates).toLowerCase() !== 'cartesian') {
    const problem = `${quoted(textOf(entries.coordinates))} is not supported, only cartesian pixels of one size`;
    throw new InputError(entries.coordinates.place, problem, 'Set role = "passive" to keep the device as material');
  }
  const [columns, rows] = pixelCountsOf(required(detector, 'number_of_pixels', '256, 256'));
  const resolution = entries.spatial_resolution ?? entries.resolution;
  const timeResolutionNs = entries.time_resolution ? quantitiesOf(entries.time_resolution, 1, 'ns')[0] : 0;
  const plane = planeSchema.parse({
    name: detector.name,
    type: entries.type && textOf(entries.type),
    columns,
    rows,
    pitchMm: positiveLengthsMm(required(detector, 'pixel_pitch', '55um, 55um')),
    positionMm: entries.position ? quantitiesOf(entries.position, 3, 'mm') : [0, 0, 0],
    orientationRad: entries.orientation && quantitiesOf(entries.orientation, 3, 'rad'),
    orientationMode: entries.orientation_mode && keywordOf(entries.orientation_mode, ['xyz', 'zyx', 'zxz']),
    timeOffsetNs: entries.time_offset && quantitiesOf(entries.time_offset, 1, 'ns')[0],
    materialBudget: materialBudgetOf(detector),
    isReference: roles.has('reference'),
    isDut: roles.has('dut'),
  });
  if (resolution) plane.resolutionMm = positiveLengthsMm(resolution);
  // Corryvreckan writes -1ns for a resolution that it does not know.
  if (timeResolutionNs > 0) plane.timeResolutionNs = timeResolutionNs;
  if (entries.roi) plane.roi = polygonOf(entries.roi);
  return plane;
}

function checkFitsAmong(earlier: Plane[], plane: Plane, { entries, place }: Detector): void {
  if (earlier.length === MAX_PLANES) {
    const remedy = 'Set role = "passive" for those that need only count as material';
    throw new InputError(place, `more than ${MAX_PLANES} pixel planes`, remedy);
  }
  const zMm = plane.positionMm[2];
  const neighbour = earlier.find((other) => Math.abs(other.positionMm[2] - zMm) < MIN_PLANE_SPACING_MM);
  if (neighbour) {
    const problem = `${neighbour.name} and ${plane.name} are both at z = ${zMm} mm`;
    throw new InputError(entries.position?.place ?? place, problem, 'Give each plane its own position along the beam');
  }
  const reference = earlier.find((other) => other.isReference);
  if (reference && plane.isReference) {
    const problem = `${reference.name} and ${plane.name} are both the reference`;
    throw new InputError(entries.role?.place ?? place, problem, 'Keep that role for one of them');
  }
}

export interface GeometryOptions {
  /** Mask files are sought here first. */
  maskDir?: string;
  noMasks?: boolean;
  /** Whatever was assumed or passed over is added to these. */
  notes?: string[];
}

/** Whether a file looks like a Corryvreckan geometry, also a faulty one. */
export function isGeometryFile(path: string): boolean {
  const head = readHead(path, 2 ** 16);
  if (!isText(head)) return false;
  const text = decodeText(head, path);
  if (/^[ \t]*\[(pipeline|planes\.|RunControl|Producer\.|Corryvreckan\])/m.test(text)) return false;
  return /^[ \t]*(number_of_pixels|pixel_pitch|orientation_mode|spatial_resolution)[ \t]*=/im.test(text);
}

/** Reads a Corryvreckan geometry file and the mask files that it names. */
export function readGeometry(path: string, { maskDir, noMasks, notes = [] }: GeometryOptions = {}): Geometry {
  const masks = new MaskFinder(path, maskDir);
  const geometry: Geometry = { planes: [], scatterers: [] };
  const names = new Set<string>();
  for (const detector of readSections(path, KEYS)) {
    const { name, place, entries } = detector;
    if (names.has(name)) throw new InputError(place, `[${name}] appears twice`, 'Give each device its own name');
    names.add(name);
    const roles = rolesOf(detector);
    if (roles.has('passive')) {
      const zMm = entries.position ? quantitiesOf(entries.position, 3, 'mm')[2] : 0;
      geometry.scatterers.push({ name, zMm, materialBudget: materialBudgetOf(detector) });
    } else if (!roles.has('auxiliary')) {
      const plane = planeOf(detector, roles);
      if (entries.mask_file && !noMasks) {
        const mask = masks.find(textOf(entries.mask_file), entries.mask_file.place);
        if (mask.isElsewhere) notes.push(`${mask.path} was taken for ${textOf(entries.mask_file)}.`);
        plane.maskedPixels = readMask(mask.path, plane);
      }
      checkFitsAmong(geometry.planes, plane, detector);
      geometry.planes.push(plane);
    }
  }
  const trackingPlanes = geometry.planes.filter((plane) => !plane.isDut).length;
  if (trackingPlanes < MIN_PLANES) {
    const problem = `tracking needs ${MIN_PLANES} pixel planes that are not DUTs, and the file has ${trackingPlanes}`;
    const dutRemedy = trackingPlanes < geometry.planes.length ? ', or take the role "dut" from one' : '';
    throw new InputError(path, problem, `Add a [section] for each plane${dutRemedy}`);
  }
  return geometry;
}
