import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, parse, resolve } from 'node:path';
import { InputError, messageOf } from '../../common/text/errors.js';
import type { Setup } from '../../common/setup/setup.js';
import { fingerprint } from './edit-setup.js';
import { readSetup } from './read-setup.js';
import { editToml } from '../formats/toml/toml-edit.js';

export function textWithPaths(setup: Setup, newPath: (path: string) => string): string {
  const { references } = readSetup(setup.text, { place: setup.name, previous: setup });
  const edits = references.map(({ keys, path }) => ({ keys, value: newPath(path) }));
  return editToml(setup.text, edits);
}

/** The text of a setup loaded from `folder`, valid wherever it is saved on this computer. */
export function textWithFullPaths(setup: Setup, folder: string): string {
  return textWithPaths(setup, (path) => resolve(folder, path));
}

function writeWhole(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, text);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/**
 * Writes the TOML, and the files that it names into a folder beside it. Those are named after their contents, so that
 * none replaces a different one. Returns the paths written, the TOML's first.
 */
export function exportSetup(setup: Setup, path: string): string[] {
  const copies = new Map<string, string>();
  const text = textWithPaths(setup, (original) => {
    const { name, ext } = parse(original);
    const mark = `-${fingerprint(setup.files[original])}`;
    const relative = `${parse(path).name}-files/${name.endsWith(mark) ? name : name + mark}${ext}`;
    copies.set(join(dirname(path), relative), setup.files[original]);
    return relative;
  });
  try {
    for (const [target, content] of [...copies, [path, text]]) writeWhole(target, content);
  } catch (error) {
    throw new InputError(path, `cannot be written (${messageOf(error)})`, 'Check the path and its permissions');
  }
  return [path, ...copies.keys()];
}
