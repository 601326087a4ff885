import { closeSync, readFileSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { InputError } from '../../../common/text/errors.js';
import { openInput } from '../input-file.js';
import { decodeText } from '../text-file.js';
import type { KeyPath, Report } from './problems.js';

const SETUP_LIMIT = { maxBytes: 32e6, what: 'a setup' };

/** A whole text file, whatever its encoding, with "\n" for line ends. */
export function readText(path: string, { maxBytes, what } = SETUP_LIMIT): string {
  const { descriptor, sizeBytes } = openInput(path);
  try {
    if (sizeBytes <= maxBytes) return decodeText(readFileSync(descriptor), path);
    throw new InputError(path, `${sizeBytes} bytes are too many for ${what}`, 'Check the path');
  } finally {
    closeSync(descriptor);
  }
}

/** A value in the TOML that names a file. */
export interface FileReference {
  keys: KeyPath;
  path: string;
}

/** The files that a setup names: from the copies that an earlier version holds, else from its folder. */
export class SetupFiles {
  readonly references: FileReference[] = [];
  private readonly used = new Map<string, string>();

  constructor(
    private readonly report: Report,
    private readonly folder: string | undefined,
    private readonly copies: Record<string, string>,
  ) {}

  /** By the path written in the setup. */
  get texts(): Record<string, string> {
    return Object.fromEntries(this.used);
  }

  /** Undefined, with the problem reported at `keys`, if the file is missing or `parse` refuses it. */
  read<Result>(keys: KeyPath, path: string, parse: (text: string) => Result): Result | undefined {
    try {
      const text = this.used.get(path) ?? (Object.hasOwn(this.copies, path) ? this.copies[path] : this.fromDisk(path));
      this.used.set(path, text);
      if (!this.references.some((known) => String(known.keys) === String(keys))) this.references.push({ keys, path });
      return parse(text);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.report(keys, `${error.place}: ${error.problem}`, error.remedy);
      return undefined;
    }
  }

  private fromDisk(path: string): string {
    if (this.folder !== undefined || isAbsolute(path)) return readText(resolve(this.folder ?? '', path));
    throw new InputError(path, 'the setup holds no such file', 'Give its full path');
  }
}
