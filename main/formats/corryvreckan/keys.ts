import { existsSync } from 'node:fs';
import { resolve, win32 } from 'node:path';
import { closestWord } from '../../../common/text/suggest.js';
import { isOwnKey, OWN_KEYS } from './own-keys.js';
import type { Remarks } from './remarks.js';
import type { Section } from './sections.js';
import { textOf } from './values.js';

/** Corryvreckan passes over this key, in which Beamdesk keeps a name that no section may have there. */
export const NAME_KEY = 'beamdesk_name';

/** Those that a plane is made from, and written with. */
export const PLANE_KEYS = [
  'type',
  'role',
  'number_of_pixels',
  'pixel_pitch',
  'position',
  'orientation',
  'orientation_mode',
  'spatial_resolution',
  'time_resolution',
  'time_offset',
  'material_budget',
  'roi',
  'mask_file',
];

const COMMON_KEYS = [...PLANE_KEYS, 'coordinates', 'calibration_file', ...OWN_KEYS];

const KNOWN_KEYS = [
  ...COMMON_KEYS,
  NAME_KEY,
  // These serve layouts that `coordinates` and `position` refuse.
  'alignment_update_granularity',
  'position_parameters',
  'orientation_parameters',
  'big_pixels',
  'big_pixel_spatial_resolution',
  'number_of_strips',
  'angular_pitch',
  'row_radius',
  'stereo_angle',
];

/** The key that Beamdesk reads under another spelling: in capitals, or by the name of Corryvreckan's early versions. */
function standardKey(key: string): string | undefined {
  return key === 'resolution' ? 'spatial_resolution' : KNOWN_KEYS.find((known) => known === key.toLowerCase());
}

/** Gives the keys their standard spelling, and remarks on those that Corryvreckan passes over. */
export function standardiseKeys(section: Section, remarks: Remarks): void {
  const { entries } = section;
  for (const [key, entry] of [...entries].filter(([written]) => !KNOWN_KEYS.includes(written) && !isOwnKey(written))) {
    const standard = standardKey(key);
    if (standard && !entries.has(standard)) {
      entries.delete(key);
      entries.set(standard, entry);
      remarks.add(section, `${key} is read as ${standard}, though today's Corryvreckan passes over it`);
      continue;
    }
    const guess = closestWord(key, COMMON_KEYS);
    const hint = guess ? `; it may be a misspelling of ${guess}` : '';
    remarks.add(section, `the key ${key} has no effect, here or in Corryvreckan${hint}`);
  }
}

export const isPathKey = (key: string): boolean => /(^|_)(file|path|dir|directory)$/i.test(key);

/** The entries that `isWanted`, to be written back elsewhere. Their paths therefore no longer start at `folder`. */
export function keptKeys(
  { entries }: Section,
  folder: string,
  isWanted: (key: string) => boolean = () => true,
): Record<string, string> {
  const kept = [...entries]
    .filter(([key]) => key !== NAME_KEY && isWanted(key))
    .map(([key, entry]): [string, string] => {
      if (!isPathKey(key) || win32.isAbsolute(textOf(entry))) return [key, entry.value];
      const path = resolve(folder, textOf(entry).replaceAll('\\', '/'));
      return [key, KNOWN_KEYS.includes(key) || existsSync(path) ? `"${path}"` : entry.value];
    });
  return Object.fromEntries(kept);
}
