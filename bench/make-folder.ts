import { mkdirSync } from 'node:fs';
import { InputError, messageOf } from '../common/text/errors.js';

/** Makes the folder that the option `flag` names. */
export function makeFolder(path: string, flag: string): void {
  try {
    mkdirSync(path, { recursive: true });
  } catch (error) {
    throw new InputError(path, `no folder can be made there (${messageOf(error)})`, `Give ${flag} another path`);
  }
}
