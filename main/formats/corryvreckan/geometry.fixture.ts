import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchFolder } from '../../test-data.fixture.js';
import { type GeometryOptions, readGeometry } from './geometry.js';

export const plane = (name: string, zMm: number) =>
  `[${name}]\nnumber_of_pixels = 4, 3\npixel_pitch = 55um, 0.1\nposition = 0, 0, ${zMm}mm\n`;
/** Twelve lines; what follows belongs to plane c. */
export const THREE = plane('a', 0) + plane('b', 10) + plane('c', 20);

/** Deep enough that a search for masks finds nothing of other tests above it. */
export function folderOf(files: Record<string, string | Buffer>) {
  const folder = join(scratchFolder(), 'data', 'campaign');
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Reads `geo/g.conf`. The names of the other files start at the folder above it. */
export function read(content: string | Buffer, files: Record<string, string> = {}, options: GeometryOptions = {}) {
  const folder = folderOf({ 'geo/g.conf': content, ...files });
  const notes: string[] = [];
  const maskDir = options.maskDir && join(folder, options.maskDir);
  const geometry = readGeometry(join(folder, 'geo', 'g.conf'), { ...options, maskDir, notes });
  return { geometry, folder, notes: notes.map((note) => note.replaceAll(`${folder}/`, '')) };
}
