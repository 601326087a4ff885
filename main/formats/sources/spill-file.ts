import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError, messageOf } from '../../../common/text/errors.js';

function explained(error: unknown): InputError {
  const problem = `cannot hold the hits (${messageOf(error)})`;
  return new InputError(tmpdir(), problem, 'Free some space there, or point TMPDIR at another folder');
}

/** Temporary space on disk. */
export class SpillFile {
  private readonly folder: string;
  private readonly descriptor: number;

  constructor() {
    try {
      this.folder = mkdtempSync(join(tmpdir(), 'beamdesk-hits-'));
      this.descriptor = openSync(join(this.folder, 'hits'), 'w+');
    } catch (error) {
      throw explained(error);
    }
    // An open file outlives its name, so even a killed process leaves nothing behind.
    if (process.platform !== 'win32') rmSync(this.folder, { recursive: true });
  }

  append(bytes: Uint8Array): void {
    try {
      for (let written = 0; written < bytes.length;) written += writeSync(this.descriptor, bytes, written);
    } catch (error) {
      throw explained(error);
    }
  }

  read(target: Uint8Array, position: number): void {
    const count = readSync(this.descriptor, target, 0, target.length, position);
    if (count < target.length) throw explained('the temporary file has shrunk');
  }

  close(): void {
    closeSync(this.descriptor);
    rmSync(this.folder, { recursive: true, force: true });
  }
}
