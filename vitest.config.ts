import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const ALL = ['common', 'main', 'renderer', 'electron', 'bench'].flatMap((folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => /\.test\.tsx?$/.test(name))
    .map((name) => `${folder}/${name.replaceAll('\\', '/')}`),
);
/** These replace modules, so they need their own copies of them. All others share theirs, which saves minutes. */
const MOCKING = ALL.filter((path) => /vi\.(doM|m)ock\(/.test(readFileSync(path, 'utf8')));

const project = (test) => ({
  test: {
    server: { deps: { external: [/\/dist\/main\//] } },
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
      project({ name: 'unit', include: ALL, exclude: MOCKING, isolate: false }),
      project({ name: 'mocking', include: MOCKING }),
    ],
  },
});
