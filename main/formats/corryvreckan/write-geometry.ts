import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, parse, relative } from 'node:path';
import type { Geometry, Plane } from '../../../common/geometry/geometry.js';
import { withWholeCorners } from '../../../common/geometry/region.js';
import { InputError, messageOf } from '../../../common/text/errors.js';
import { rolesOf } from './device.js';
import { isPathKey, NAME_KEY, PLANE_KEYS } from './keys.js';
import { writeMask } from './masks.js';
import { writeOwnKeys } from './own-keys.js';
import { partsOf, textOf } from './values.js';

type Keys = Partial<Record<string, string>>;

/**
 * Corryvreckan's default time cuts are multiples of the resolution, and it stops if there is none. These are wide
 * enough for the two frames of a Mimosa26, and for the strobe or the trigger window of other chips.
 */
const assumedTimeResolution = (type: string): string => (/mimosa/i.test(type) ? '230us' : '10us');

/** Fifteen digits hide the noise of converting units, so 186.43deg is written as it was read. */
function withUnit(values: number[], unit: string, scale = 1): string {
  return values.map((value) => `${Number((value * scale).toPrecision(15))}${unit}`).join(', ');
}

const inQuotes = (text: string): string =>
  text.includes('"') ? `'${text.replace(/['\r\n]/g, '_')}'` : `"${text.replace(/[\r\n]/g, '_')}"`;
const unquoted = (value: string): string => textOf({ value, place: '' });
const roleText = (roles: Iterable<string>): string | undefined => [...roles].map(inQuotes).join(', ') || undefined;

function planeKeys(plane: Plane): Keys {
  return {
    type: inQuotes(plane.type),
    role: roleText([...(plane.isReference ? ['reference'] : []), ...(plane.isDut ? ['dut'] : [])]),
    number_of_pixels: `${plane.columns}, ${plane.rows}`,
    pixel_pitch: withUnit(plane.pitchMm, 'um', 1000),
    position: withUnit(plane.positionMm, 'mm'),
    orientation: withUnit(plane.orientationRad, 'deg', 180 / Math.PI),
    orientation_mode: inQuotes(plane.orientationMode),
    spatial_resolution: plane.resolutionMm && withUnit(plane.resolutionMm, 'um', 1000),
    time_resolution: plane.timeResolutionNs === undefined ? undefined : withUnit([plane.timeResolutionNs], 'ns'),
    time_offset: plane.timeOffsetNs === 0 ? undefined : withUnit([plane.timeOffsetNs], 'ns'),
    material_budget: String(plane.materialBudget),
    roi: plane.roi?.length ? JSON.stringify(withWholeCorners(plane.roi, plane)) : undefined,
    ...plane.keptKeys,
  };
}

/** A value that was kept as typed, without the liberties that Beamdesk allows and Corryvreckan does not. */
function strictValue(key: string, value: string): string {
  const entry = { value, place: key };
  if (key === 'role') return roleText(rolesOf(entry)) ?? inQuotes('none');
  if (key === 'type' || key === 'mask_file') return inQuotes(textOf(entry));
  if (key === 'orientation_mode') return value.toLowerCase();
  // Quotes or brackets hold a formula or a polygon.
  if (!PLANE_KEYS.includes(key) || /["'[]/.test(value)) return value;
  const parts = partsOf(entry).map((part) => part.value.replace(/[µμ]/, 'u').replace('°', 'deg'));
  return parts.join(', ');
}

/** Of an auxiliary or a passive device: those that it was read with, and those that Corryvreckan demands. */
function deviceKeys(keptKeys: Record<string, string>, role: 'auxiliary' | 'passive'): Keys {
  const kept: Keys = Object.fromEntries(Object.entries(keptKeys).map(([key, text]) => [key, strictValue(key, text)]));
  const keys = { type: inQuotes(role === 'passive' ? 'material' : role), ...kept };
  // A device with a matrix goes back as it came, also if it has no role.
  if (kept.number_of_pixels && kept.pixel_pitch) return keys;
  const matrix = role === 'passive' && { number_of_pixels: '1, 1', pixel_pitch: '100mm, 100mm' };
  return { ...matrix, ...keys, role: inQuotes(role) };
}

function devicesBesidePlanes({ scatterers, auxiliaries = [] }: Geometry): [name: string, keys: Keys][] {
  return [
    ...scatterers.map(({ name, zMm, materialBudget, keptKeys }): [string, Keys] => {
      const ownKeys = { position: withUnit([0, 0, zMm], 'mm'), material_budget: String(materialBudget) };
      return [name, deviceKeys(keptKeys ?? ownKeys, 'passive')];
    }),
    ...auxiliaries.map(({ name, keptKeys }): [string, Keys] => [name, deviceKeys(keptKeys, 'auxiliary')]),
  ];
}

/** A file in or below the new geometry's folder can move with it. */
function pathFrom(folder: string, value: string): string {
  if (!isAbsolute(unquoted(value))) return value;
  const path = relative(folder, unquoted(value));
  return path === '' || path.startsWith('..') ? value : inQuotes(path);
}

/** `taken` holds the names of the other sections. */
function sectionText(name: string, keys: Keys, folder: string, taken: Set<string>): string {
  let header = name.replace(/\W/g, '_');
  while (header !== name && taken.has(header)) header += '_';
  taken.add(header);
  const all: Keys = { ...keys, [NAME_KEY]: header === name ? undefined : inQuotes(name) };
  if (!(parseFloat(keys.time_resolution ?? '') > 0)) {
    all.time_resolution = `${assumedTimeResolution(keys.type ?? '')} # assumed, for Corryvreckan's default cuts`;
  }
  const lines = Object.entries(all).flatMap(([key, value]) =>
    value === undefined ? [] : `${key} = ${isPathKey(key) ? pathFrom(folder, value) : value}\n`,
  );
  return `[${header}]\n${lines.join('')}`;
}

/** A mask file that was not read stays named. It becomes a comment if it is replaced, or would stop Corryvreckan. */
function withMask({ mask_file: unread, ...keys }: Keys, written?: string): Keys {
  if (unread && !written && existsSync(unquoted(unread))) return { ...keys, mask_file: unread };
  return { ...keys, '# mask_file': unread, mask_file: written && inQuotes(written) };
}

/** Writes a Corryvreckan geometry file, and beside it each plane's mask and calibration table, if it has them. */
export function writeGeometry(geometry: Geometry, path: string): void {
  const folder = dirname(path);
  const others = devicesBesidePlanes(geometry);
  const hasReference =
    geometry.planes.some(({ isReference }) => isReference) ||
    others.some(([, { role }]) => role?.includes('reference'));
  try {
    mkdirSync(folder, { recursive: true });
    const planes = geometry.planes.map((plane, index): [string, Keys] => {
      // The index keeps names apart that differ only in characters unfit for a file name.
      const fileOf = (what: string, ending: string): string =>
        `${parse(path).name}_${what}_${index}_${plane.name}.${ending}`.replace(/[^\w.-]/g, '_');
      const keys = {
        // Corryvreckan demands a reference, and without one Beamdesk takes the first plane.
        ...planeKeys(hasReference || index > 0 ? plane : { ...plane, isReference: true }),
        ...writeOwnKeys(plane, folder, fileOf('calibration', 'csv')),
      };
      if (plane.maskedPixels.length === 0) return [plane.name, withMask(keys)];
      const maskFile = fileOf('mask', 'txt');
      writeMask(join(folder, maskFile), plane);
      return [plane.name, withMask(keys, maskFile)];
    });
    const devices = [...planes, ...others.map(([name, keys]): [string, Keys] => [name, withMask(keys)])];
    const taken = new Set(devices.map(([name]) => name));
    writeFileSync(path, devices.map(([name, keys]) => sectionText(name, keys, folder, taken)).join('\n'));
  } catch (error) {
    throw new InputError(
      path,
      `cannot be written (${messageOf(error)})`,
      'Choose a file in a folder that you may change',
    );
  }
}
