// Checks types with TypeScript's native compiler, which takes seconds. ESLint needs the other one for its API.
import { join } from 'node:path';
import { root } from './build.js';
import { run } from './dependencies.js';

// Both call their command `tsc`, so which of them that name runs is up to npm.
const compiler = join(root, 'node_modules/typescript-native/bin/tsc');
const passes = ['engine', 'renderer', 'common'].map((project) =>
  run(process.execPath, [compiler, '-p', `tsconfig.${project}.json`]),
);
process.exitCode = passes.every(Boolean) ? 0 : 1;
