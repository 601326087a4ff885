import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const here = dirname(fileURLToPath(import.meta.url));

/** The package's root, whether this module runs from its source or from dist/. */
export const packageRoot: string = join(here, existsSync(join(here, '../../package.json')) ? '../..' : '../../..');

/** The compiled form of a source module, for worker threads and child processes: `main/x/y.worker.js`. */
export function compiledPath(module: string): string {
  return join(packageRoot, 'dist', module);
}
