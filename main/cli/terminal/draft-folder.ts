import { existsSync, mkdtempSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError, messageOf } from '../../../common/text/errors.js';

/** A hidden folder for files that get their names only once they are whole. `flag` gave the path. */
export function draftFolderBeside(path: string, flag: string): string {
  try {
    return mkdtempSync(join(dirname(path), '.beamdesk-export-'));
  } catch (error) {
    const folder = dirname(path);
    if (!existsSync(folder)) throw new InputError(path, `there is no folder ${folder}`, `Create it, or change ${flag}`);
    throw new InputError(
      path,
      `cannot be written (${messageOf(error)})`,
      `Give ${flag} in a folder that you can write to`,
    );
  }
}
