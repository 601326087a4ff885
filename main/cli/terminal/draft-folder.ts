import { mkdtempSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError, messageOf } from '../../../common/text/errors.js';

/** A hidden folder for files that get their names only once they are whole. `flag` gave the path. */
export function draftFolderBeside(path: string, flag: string): string {
  try {
    return mkdtempSync(join(dirname(path), '.beamdesk-export-'));
  } catch (error) {
    throw new InputError(path, `cannot be written (${messageOf(error)})`, `Give ${flag} in a folder that exists`);
  }
}
