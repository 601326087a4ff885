// Runs before anything is installed, so it imports only Node's own modules.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './build.js';

/** Runs a program in the checkout with its output on ours; true if it succeeded. */
export function run(program, words, options = {}) {
  return spawnSync(program, words, { cwd: root, stdio: 'inherit', ...options }).status === 0;
}

/** On Windows npm is a batch file, which only a shell can start. */
export function npm(words, options = {}) {
  return run('npm', words, { shell: process.platform === 'win32', ...options });
}

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

/** Compares versions rather than dates, which every checkout and copy changes. Optional packages depend on the platform. */
export function hasLockedPackages(folder = root) {
  // npm writes this file last, so it is missing after an interrupted installation.
  if (!existsSync(join(folder, 'node_modules/.package-lock.json'))) return false;
  return Object.entries(readJson(join(folder, 'package-lock.json')).packages).every(([path, locked]) => {
    if (path === '') return true;
    const manifest = join(folder, path, 'package.json');
    if (!existsSync(manifest)) return Boolean(locked.optional || locked.devOptional);
    return readJson(manifest).version.replace(/^v/, '') === locked.version;
  });
}

/** The addon is missing after `--ignore-scripts`, and fits only the Node release that it was built for. */
function canLoadSqlite() {
  return run(process.execPath, ['-e', "require('better-sqlite3')(':memory:')"], { stdio: 'ignore' });
}

function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Installs what package-lock.json names unless it is there. Standard output stays free for a command's result. */
export function ensureDependencies() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19)) fail(`Beamdesk needs Node 20.19 or later, not ${process.version}.`);
  const toStandardError = { stdio: ['ignore', 2, 2] };
  if (!hasLockedPackages()) {
    console.error('Installing the dependencies (npm ci).');
    if (!npm(['ci', '--include=dev', '--no-audit', '--no-fund'], toStandardError)) fail('npm ci failed; see above.');
  }
  if (!canLoadSqlite() && !npm(['rebuild', 'better-sqlite3'], toStandardError)) {
    fail('The SQLite addon could not be built. Install Python 3, make and a C++ compiler, and try again.');
  }
}
