// Brings dist/ up to date with the sources. Cheap when nothing changed, so every start runs it.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = join(dirname(fileURLToPath(import.meta.url)), '..');

const modifiedMs = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

// Every command waits for this, and Node's own recursive listing asks the system about each entry once more.
const entriesIn = (folder) =>
  readdirSync(`${root}/${folder}`, { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    return entry.isDirectory() ? [path, ...entriesIn(path)] : path;
  });

function sourcesIn(...folders) {
  return folders
    .filter((folder) => existsSync(join(root, folder)))
    .flatMap(entriesIn)
    .filter((path) => !/\.(test|fixture|d)\.tsx?$/.test(path));
}

/** Compiles the engine and the shell file by file, so that dist/ mirrors the source tree. */
export async function buildEngine() {
  for (const source of sourcesIn('common', 'main', 'bench', 'electron').filter((path) => /\.c?ts$/.test(path))) {
    const target = `${root}/dist/${source.replace(/ts$/, 'js')}`;
    if (modifiedMs(target) > modifiedMs(`${root}/${source}`)) continue;
    const { transform } = await import('esbuild');
    const { code } = await transform(readFileSync(join(root, source), 'utf8'), {
      loader: 'ts',
      format: source.endsWith('.cts') ? 'cjs' : 'esm',
      target: 'node20',
      sourcefile: source,
    });
    mkdirSync(dirname(target), { recursive: true });
    // Two commands may start at once; neither must see half a file.
    writeFileSync(`${target}.${process.pid}`, code);
    renameSync(`${target}.${process.pid}`, target);
  }
}

/** Bundles the console's page into dist/renderer. */
export async function buildPage() {
  const newestMs = Math.max(...sourcesIn('common', 'renderer').map((path) => modifiedMs(join(root, path))));
  if (modifiedMs(join(root, 'dist/renderer/index.html')) > newestMs) return;
  const { build } = await import('vite');
  await build({ configFile: join(root, 'vite.config.ts'), logLevel: 'error' });
}

/** Builds everything, and removes what was compiled from sources that no longer exist. */
export async function buildPackage() {
  await buildEngine();
  await buildPage();
  for (const name of readdirSync(join(root, 'dist'), { recursive: true })) {
    const isCompiled = /\.c?js$/.test(name) && !name.startsWith('renderer');
    if (isCompiled && !existsSync(join(root, name.replace(/js$/, 'ts')))) rmSync(join(root, 'dist', name));
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await buildEngine();
  await buildPage();
}
