// Chromium runs the browser tests, and the SwiftShader beside it runs the WGSL where there is no GPU.
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { npm, run } from './dependencies.js';

const COMMANDS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

const USUAL_PLACES = [
  '/usr/lib/chromium/chromium',
  '/usr/lib64/chromium-browser/chromium-browser',
  '/opt/google/chrome/chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
];

const PLAYWRIGHT_BINARY = /(^|[\\/])(chrome|chrome\.exe|MacOS\/(Chromium|Google Chrome for Testing))$/;

function inPlaywrightCache() {
  const caches = [
    process.env.PLAYWRIGHT_BROWSERS_PATH,
    join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'ms-playwright'),
    join(homedir(), 'Library/Caches/ms-playwright'),
    join(homedir(), 'AppData/Local/ms-playwright'),
  ].filter((cache) => cache && existsSync(cache));
  return caches
    .flatMap((cache) => readdirSync(cache).map((name) => join(cache, name)))
    .filter((folder) => /chromium-\d+$/.test(folder))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
    .filter((path) => PLAYWRIGHT_BINARY.test(path));
}

/** Ubuntu's `chromium-browser` only points at a snap, whose confinement keeps Playwright out. */
function isUsable(path) {
  if (!existsSync(path) || !statSync(path).isFile() || realpathSync(path).endsWith('/snap')) return false;
  return !existsSync('/usr/share/doc/chromium-browser') || path !== '/usr/bin/chromium-browser';
}

/** The path of a Chromium or Chrome binary, or undefined. */
export function findChromium() {
  const named = process.env.BEAMDESK_CHROMIUM;
  if (named && !existsSync(named)) throw new Error(`BEAMDESK_CHROMIUM names ${named}, which does not exist.`);
  if (named) return named;
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const onPath = COMMANDS.flatMap((command) => folders.map((folder) => join(folder, command)));
  return [...onPath, ...USUAL_PLACES].find(isUsable) ?? inPlaywrightCache().find(isUsable);
}

/** The same Chromium without tabs and toolbars, where Debian has put it beside the whole one. A page costs far less. */
export function headlessShellOf(chromium) {
  const shell = `${chromium}-headless-shell`;
  return existsSync(shell) ? shell : chromium;
}

/** How to run apt-get with no password asked, or undefined. */
export function aptCommand() {
  const quiet = { stdio: 'ignore' };
  if (!run('apt-get', ['--version'], quiet)) return undefined;
  const command = ['env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get'];
  if (process.getuid() === 0) return command;
  return run('sudo', ['-n', 'true'], quiet) ? ['sudo', '-n', ...command] : undefined;
}

/** Installs the system's package if that needs no password, else Playwright's build. Undefined if neither works. */
export function installChromium() {
  const apt = aptCommand();
  if (apt) {
    const [program, ...words] = apt;
    run(program, [...words, 'update']);
    run(program, [
      ...words,
      'install',
      '--yes',
      '--no-install-recommends',
      'chromium',
      'chromium-headless-shell',
      'libvulkan1',
      'fonts-liberation',
    ]);
  }
  if (!findChromium())
    npm(['exec', '--no', '--', 'playwright', 'install', ...(apt ? ['--with-deps'] : []), 'chromium']);
  return findChromium();
}
