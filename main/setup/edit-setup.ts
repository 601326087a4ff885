import { createHash } from 'node:crypto';
import type { Setup } from '../../common/setup/setup.js';
import { parseSetup } from './load-setup.js';
import { olderSettingEdits } from './older-setups.js';
import { SetupError } from '../formats/toml/problems.js';
import { editToml, type TomlEdit } from '../formats/toml/toml-edit.js';

/** Tells contents apart, in file names and lists of changes. */
export const fingerprint = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 10);

/** A validated new setup. `files` are those that the edits name and that exist nowhere else. */
export function editSetup(setup: Setup, edits: readonly TomlEdit[], files: Record<string, string> = {}): Setup {
  const previous = { ...setup, files: { ...setup.files, ...files } };
  try {
    return parseSetup(editToml(setup.text, [...olderSettingEdits(setup), ...edits]), { place: setup.name, previous });
  } catch (error) {
    // The lines are those of a text that nobody has seen.
    throw error instanceof SetupError ? new SetupError(setup.name, error.problems, { hasLines: false }) : error;
  }
}
