import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../../common/text/errors.js';
import type { Setup } from '../../common/setup/setup.js';
import { packageRoot } from '../runtime/paths.js';
import { readHead } from '../formats/input-file.js';
import { suggestion } from '../formats/toml/problems.js';
import { readSetup, type SetupOrigin } from './read-setup.js';
import { readText } from '../formats/toml/setup-files.js';

const PRESET_FOLDER = join(packageRoot, 'resources/presets');

export function presetNames(): string[] {
  const files = readdirSync(PRESET_FOLDER).filter((file) => file.endsWith('.toml'));
  return files.map((file) => basename(file, '.toml')).sort();
}

/** Throws a `SetupError` with every problem found. */
export function parseSetup(text: string, origin: SetupOrigin = {}): Setup {
  return readSetup(text, origin).setup;
}

/** The file of a preset, or the full path of a user's file. */
export function setupPath(presetOrPath: string): string {
  const presets = presetNames();
  if (presets.includes(presetOrPath)) return join(PRESET_FOLDER, `${presetOrPath}.toml`);
  if (/[./\\]/.test(presetOrPath) || (presetOrPath !== '' && existsSync(presetOrPath))) return resolve(presetOrPath);
  const remedy = `${suggestion(presetOrPath, presets)}, or give the path of a TOML file`;
  throw new InputError(presetOrPath || 'setup', 'no such preset or file', remedy);
}

/** Where a Corryvreckan geometry would do as well. */
export const isSetupFile = (path: string): boolean =>
  path.endsWith('.toml') || /^\s*\[pipeline\]/m.test(readHead(path).toString());

export function loadSetup(presetOrPath: string): Setup {
  const path = setupPath(presetOrPath);
  return parseSetup(readText(path), { place: presetOrPath, folder: dirname(path) });
}
