// The unit tests, and which of them are quick.
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { root } from './build.js';

/** Paths from the package's root, with forward slashes. */
export const TEST_FILES = ['common', 'main', 'renderer', 'electron', 'bench'].flatMap((folder) =>
  readdirSync(join(root, folder), { recursive: true })
    .filter((name) => /\.test\.tsx?$/.test(name))
    .map((name) => `${folder}/${name.replaceAll('\\', '/')}`),
);

/** What starts a process, a thread, an engine or a back end, or simulates a detector. */
const SLOW_IMPORTS = [
  /^node:(child_process|worker_threads)$/,
  /^main\/runtime\/(thread|subprocess)\.js$/,
  /^main\/(api\/serve-campaign|control\/(engine|daq|acquisition\/acquisition))\.js$/,
  /^main\/(analysis|dataplane\/backends)\//,
  /^main\/simulation\/(?!random\.js$)/,
  /^bench\//,
];

export const sourceOf = (path) => readFileSync(join(root, path), 'utf8');

function importsOf(path) {
  return Array.from(sourceOf(path).matchAll(/^import (?!type )[^;]*?'([^']+)';/gm), ([, name]) =>
    name.startsWith('.') ? posix.join(posix.dirname(path), name) : name,
  );
}

/** Whether neither the test nor any of its fixtures imports something slow. */
export function isQuick(path) {
  return importsOf(path).every((name) =>
    name.endsWith('.fixture.js') ? isQuick(name.replace(/js$/, 'ts')) : !SLOW_IMPORTS.some((slow) => slow.test(name)),
  );
}
