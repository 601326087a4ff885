import {
  MAX_PIXELS_PER_PLANE,
  MAX_PIXELS_PER_SIDE,
  type Pair,
  type Plane,
  planeSchema,
} from '../../../common/geometry/geometry.js';
import { InputError } from '../../../common/text/errors.js';
import { quoted } from '../input-file.js';
import type { Remarks } from './remarks.js';
import type { Entry, Section } from './sections.js';
import { keywordOf, numbersOf, partsOf, polygonOf, quantitiesOf, textOf } from './values.js';

const ROLES = ['none', 'reference', 'dut', 'auxiliary', 'passive'] as const;
type Role = (typeof ROLES)[number];
const SHORT_ROLES = new Map<string, Role>([
  ['ref', 'reference'],
  ['aux', 'auxiliary'],
]);

/** Corryvreckan warns of a pitch at or beyond these. */
const USUAL_PITCH_MM = { min: 0.001, max: 1 };

export function rolesOf(role: Entry | undefined): Set<Role> {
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

/** Groups describe a trigger unit or a scintillator by a made-up or an empty matrix, and give it no role. */
export function hasNoPixels({ entries }: Section): boolean {
  const [type, counts] = [entries.get('type'), entries.get('number_of_pixels')];
  if (type && /^(aida_?|eudet_?)?tlu$/i.test(textOf(type))) return true;
  return counts !== undefined && numbersOf(counts, 2).includes(0);
}

export function positionOf({ entries }: Section): number[] {
  const entry = entries.get('position');
  if (entry && /\bx\b|\[\d+\]/.test(entry.value)) {
    throw new InputError(entry.place, 'a position that changes with time is not supported', 'Give three lengths');
  }
  return entry ? quantitiesOf(entry, 3, 'mm') : [0, 0, 0];
}

export function materialBudgetOf({ entries }: Section): number {
  const entry = entries.get('material_budget');
  if (!entry) return 0;
  const [budget] = numbersOf(entry, 1);
  if (budget >= 0) return budget;
  throw new InputError(entry.place, `${budget} is negative`, 'Give x/X0 as a fraction, like 0.00075');
}

function required({ name, place, entries }: Section, key: string, example: string): Entry {
  const entry = entries.get(key);
  if (entry) return entry;
  const remedy = `Add a line such as "${key} = ${example}", or role = "auxiliary" if the device has no pixels`;
  throw new InputError(place, `[${name}] has no ${key}`, remedy);
}

function pixelCountsOf(section: Section): Pair {
  const entry = required(section, 'number_of_pixels', '256, 256');
  const [columns, rows] = numbersOf(entry, 2);
  const fits = (count: number): boolean => Number.isInteger(count) && count >= 1 && count <= MAX_PIXELS_PER_SIDE;
  if (fits(columns) && fits(rows) && columns * rows <= MAX_PIXELS_PER_PLANE) return [columns, rows];
  const remedy = `Give whole numbers from 1 to ${MAX_PIXELS_PER_SIDE}, with at most ${MAX_PIXELS_PER_PLANE} pixels in all`;
  throw new InputError(entry.place, `a matrix of ${columns} x ${rows} pixels is not supported`, remedy);
}

function pitchOf(section: Section, remarks: Remarks): Pair {
  const entry = required(section, 'pixel_pitch', '55um, 55um');
  const [x, y] = quantitiesOf(entry, 2, 'mm');
  if (x <= 0 || y <= 0) {
    const remedy = 'Give x and y, like 55um, 55um, or role = "auxiliary" if the device has no pixels';
    throw new InputError(entry.place, `${quoted(entry.value)} is not above zero`, remedy);
  }
  if (Math.min(x, y) <= USUAL_PITCH_MM.min || Math.max(x, y) >= USUAL_PITCH_MM.max) {
    remarks.add(section, `a pitch of ${x} x ${y} mm is unusual for pixels. A number without a unit is in mm`);
  }
  return [x, y];
}

function orientationOf(section: Section, remarks: Remarks): number[] | undefined {
  const entry = section.entries.get('orientation');
  if (!entry) return undefined;
  if (partsOf(entry).some(({ value }) => Math.abs(Number(value)) > 2 * Math.PI)) {
    remarks.add(section, 'an angle without a unit is in radians, as in Corryvreckan. Add "deg" if degrees are meant');
  }
  return quantitiesOf(entry, 3, 'rad');
}

function resolutionOf(section: Section, remarks: Remarks): Pair | undefined {
  const entry = section.entries.get('spatial_resolution');
  if (!entry) return undefined;
  const [x, y] = quantitiesOf(entry, 2, 'mm');
  if (x > 0 && y > 0) return [x, y];
  remarks.add(section, 'spatial_resolution is not above zero, so pitch / √12 is taken');
  return undefined;
}

function checkCoordinates({ entries }: Section): void {
  const entry = entries.get('coordinates');
  if (!entry || textOf(entry).toLowerCase() === 'cartesian') return;
  const problem = `${quoted(textOf(entry))} is not supported, only cartesian pixels of one size`;
  throw new InputError(entry.place, problem, 'Set role = "passive" to keep the device as material');
}

/** Without its mask. */
export function planeOf(section: Section, remarks: Remarks): Plane {
  checkCoordinates(section);
  const optional = <Value>(key: string, read: (entry: Entry) => Value): Value | undefined => {
    const entry = section.entries.get(key);
    return entry && read(entry);
  };
  const timeNs = (key: string): number => optional(key, (entry) => quantitiesOf(entry, 1, 'ns')[0]) ?? 0;
  const roles = rolesOf(section.entries.get('role'));
  const [columns, rows] = pixelCountsOf(section);
  const pitchMm = pitchOf(section, remarks);
  const resolutionMm = resolutionOf(section, remarks);
  const roi = optional('roi', polygonOf);
  if (roi && roi.length < 3) remarks.add(section, 'the roi has fewer than three corners, so it holds no pixel');
  return planeSchema.parse({
    name: section.name,
    type: optional('type', textOf),
    columns,
    rows,
    pitchMm,
    positionMm: positionOf(section),
    orientationRad: orientationOf(section, remarks),
    orientationMode: optional('orientation_mode', (entry) => keywordOf(entry, ['xyz', 'zyx', 'zxz'])),
    timeOffsetNs: timeNs('time_offset'),
    materialBudget: materialBudgetOf(section),
    isReference: roles.has('reference'),
    isDut: roles.has('dut'),
    ...(resolutionMm && { resolutionMm }),
    // Corryvreckan writes -1ns for a resolution that it does not know.
    ...(timeNs('time_resolution') > 0 && { timeResolutionNs: timeNs('time_resolution') }),
    ...(roi && { roi }),
  });
}
