import { closeSync, openSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { InputError, messageOf } from '../../../common/text/errors.js';
import { isSameFile } from '../../formats/input-file.js';

/** A file of JSON lines that replaces an older one only once it is complete. A pipe or a device is written directly. */
export class LinesFile {
  private readonly descriptor: number;
  private readonly draftPath: string;

  constructor(
    private readonly path: string,
    inputPaths: string[],
  ) {
    try {
      const existing = statSync(path, { throwIfNoEntry: false });
      if (inputPaths.some((input) => isSameFile(input, path))) throw new Error('it is one of the input files');
      this.draftPath = existing && !existing.isFile() ? path : `${path}.${process.pid}.part`;
      this.descriptor = openSync(this.draftPath, 'w');
    } catch (error) {
      throw new InputError(
        path,
        `cannot be written (${messageOf(error)})`,
        'Name another file, in a folder that exists',
      );
    }
  }

  write(value: unknown): void {
    this.writeJson(JSON.stringify(value));
  }

  writeJson(text: string): void {
    writeFileSync(this.descriptor, `${text}\n`);
  }

  close(isComplete: boolean): void {
    closeSync(this.descriptor);
    if (this.draftPath === this.path) return;
    if (isComplete) renameSync(this.draftPath, this.path);
    else rmSync(this.draftPath);
  }
}
