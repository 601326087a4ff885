import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { defineConfig } from 'vitest/config';

const ALL = ['common', 'main', 'renderer', 'electron', 'bench'].flatMap((folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => /\.test\.tsx?$/.test(name))
    .map((name) => `${folder}/${name.replaceAll('\\', '/')}`),
);
/** These replace modules or their exports, so they need their own copies of them. All others share theirs. */
const MOCKING = ALL.filter((path) => /vi\.(doM|m)ock\(|import \* as \w+ from '\./.test(readFileSync(path, 'utf8')));

/**
 * Tests import the engine's sources and get their compiled form, which the threads run too. Left to itself, the test
 * runner would translate every module again and turn each use of an import into a call, which slows kernels severalfold.
 */
const compiledEngine = {
  name: 'compiled-engine',
  enforce: 'pre',
  resolveId(id, importer) {
    if (!importer || !id.startsWith('.') || id.endsWith('.fixture.js')) return undefined;
    const path = relative(import.meta.dirname, join(dirname(importer), id)).replaceAll('\\', '/');
    // What was compiled from a source that has since been moved must not stand in for it.
    const isCompiled = /^(common|main|bench)\/.*\.js$/.test(path) && existsSync(path.replace(/js$/, 'ts'));
    return isCompiled ? join(import.meta.dirname, 'dist', path) : undefined;
  },
};

const project = (test, plugins = []) => ({
  plugins,
  test: {
    server: { deps: { external: [/\/dist\/(common|main|bench)\//] } },
    testTimeout: 300_000,
    hookTimeout: 300_000,
    unstubEnvs: true,
    restoreMocks: true,
    ...test,
  },
});

export default defineConfig({
  test: {
    globalSetup: 'scripts/test-setup.js',
    // Many tests wait for an emulated run, so more of them than cores keep the cores busy.
    maxWorkers: Math.min(6, availableParallelism() + 1),
    projects: [
      project({ name: 'unit', include: ALL, exclude: MOCKING, isolate: false }, [compiledEngine]),
      project({ name: 'mocking', include: MOCKING }),
    ],
  },
});
