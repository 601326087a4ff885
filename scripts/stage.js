// `npm run stage`: lays out in release/stage what the desktop packages hold, for this system and this Node.
import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildPackage, root } from './build.js';

const STAGE = join(root, 'release/stage');
const ICON_SIZE_PX = 1024;

const readJson = (name) => JSON.parse(readFileSync(join(root, name), 'utf8'));
const manifest = readJson('package.json');
const isWindows = process.platform === 'win32';

const LAUNCHER = isWindows
  ? '@"%~dp0runtime\\node.exe" "%~dp0bin\\beamdesk.js" %*\r\n'
  : `#!/bin/sh
self=$0
[ -L "$self" ] && self=$(readlink -f "$self")
case $self in */*) ;; *) self=./$self ;; esac
exec "\${self%/*}/runtime/node" "\${self%/*}/bin/beamdesk.js" "$@"
`;

/** Leaves out other systems' builds of Dawn, and what SQLite was compiled from. `path` is relative to the package. */
function isNeeded(name, path) {
  const [top, second, third] = path.split(sep);
  // The lock file names nested packages by themselves.
  if (top === 'node_modules') return false;
  if (name === 'webgpu' && top === 'dist' && second) {
    return [`${process.platform}-${process.arch}`, `${process.platform}-universal`].includes(second);
  }
  if (name === 'better-sqlite3' && top === 'build') {
    return (second ?? 'Release') === 'Release' && (third ?? 'better_sqlite3.node') === 'better_sqlite3.node';
  }
  if (name === 'better-sqlite3' && ['deps', 'src'].includes(top)) return false;
  return !/\.(map|d\.[cm]?ts)$/.test(path);
}

/** Copied rather than installed: the addon in the checkout was built for this very Node. */
function copyProductionPackages(engine) {
  for (const [path, locked] of Object.entries(readJson('package-lock.json').packages)) {
    if (path === '' || locked.dev || locked.devOptional) continue;
    if (locked.optional && !existsSync(join(root, path))) continue;
    const [from, name] = [realpathSync(join(root, path)), path.split('node_modules/').at(-1)];
    const filter = (file) => isNeeded(name, relative(from, file));
    cpSync(from, join(engine, path), { recursive: true, dereference: true, filter });
  }
}

function copyNode(runtime) {
  const node = realpathSync(process.execPath);
  const licence = ['LICENSE', '../LICENSE', '../share/doc/nodejs/LICENSE']
    .map((path) => join(dirname(node), path))
    .find((path) => existsSync(path));
  // A system's own Node may be a small program that needs the system's libraries.
  if (!licence || process.config.variables.node_shared || process.config.variables.node_shared_openssl) {
    throw new Error(`${node} cannot be shipped. Stage with a Node from nodejs.org.`);
  }
  cpSync(node, join(runtime, isWindows ? 'node.exe' : 'node'));
  cpSync(licence, join(runtime, 'LICENSE'));
}

function stageEngine(engine) {
  for (const name of [...manifest.files, 'package.json', 'README.md', 'LICENSE']) {
    cpSync(join(root, name), join(engine, name), { recursive: true });
  }
  copyProductionPackages(engine);
  copyNode(join(engine, 'runtime'));
  const launcher = join(engine, isWindows ? 'beamdesk.cmd' : 'beamdesk');
  writeFileSync(launcher, LAUNCHER);
  chmodSync(launcher, 0o755);
}

/** The shell is one bundle, so the asar holds no packages and nothing is rebuilt for Electron. */
async function stageShell(shell) {
  const { build } = await import('esbuild');
  const common = { bundle: true, platform: 'node', external: ['electron'], logLevel: 'error', absWorkingDir: root };
  await build({ ...common, entryPoints: ['electron/main.ts'], format: 'esm', outfile: join(shell, 'main.js') });
  await build({ ...common, entryPoints: ['electron/preload.cts'], format: 'cjs', outfile: join(shell, 'preload.cjs') });
  const { name, version, description, license, type } = manifest;
  const { GITHUB_SERVER_URL, GITHUB_REPOSITORY } = process.env;
  // A deb must name a home page.
  const homepage = GITHUB_REPOSITORY
    ? `${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}`
    : 'file:///opt/Beamdesk/resources/engine/README.md';
  const names = {
    productName: 'Beamdesk',
    desktopName: 'beamdesk-console.desktop',
    author: 'The Beamdesk contributors',
  };
  const fields = { name, version, description, license, type, homepage, ...names, main: 'main.js' };
  writeFileSync(join(shell, 'package.json'), JSON.stringify(fields, null, 2));
}

/** electron-builder makes every system's sizes and formats from this one. */
async function drawIcon(path) {
  const { initWasm, Resvg } = await import('@resvg/resvg-wasm');
  await initWasm(readFileSync(join(root, 'node_modules/@resvg/resvg-wasm/index_bg.wasm')));
  const drawing = readFileSync(join(root, 'renderer/icon.svg'), 'utf8');
  writeFileSync(path, new Resvg(drawing, { fitTo: { mode: 'width', value: ICON_SIZE_PX } }).render().asPng());
}

export async function stage() {
  await buildPackage();
  rmSync(STAGE, { recursive: true, force: true });
  mkdirSync(STAGE, { recursive: true });
  stageEngine(join(STAGE, 'resources/engine'));
  await stageShell(join(STAGE, 'shell'));
  await drawIcon(join(STAGE, 'icon.png'));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await stage();
