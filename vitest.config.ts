import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';
import { isQuick, sourceOf, TEST_FILES } from './scripts/test-files.js';

/** These replace modules or their exports, so they need their own copies of them. All others share theirs. */
const isMocking = (path) => /vi\.(doM|m)ock\(|import \* as \w+ from '\./.test(sourceOf(path));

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

const QUICK = TEST_FILES.filter(isQuick);

/** The quick files come last, so that no core stands idle while a long one ends. */
class SlowFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) => Number(QUICK.some((path) => moduleId.endsWith(`/${path}`)));
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

const project = (test, plugins = []) => ({
  plugins,
  test: {
    server: { deps: { external: [/\/dist\/(common|main|bench)\//] } },
    testTimeout: 300_000,
    hookTimeout: 300_000,
    unstubEnvs: true,
    restoreMocks: true,
    expect: { requireAssertions: true },
    ...test,
  },
});

export default defineConfig(({ mode }) => {
  const files = mode === 'quick' ? QUICK : TEST_FILES;
  return {
    test: {
      globalSetup: 'scripts/test-setup.js',
      // Many tests wait for an emulated run, so more of them than cores keep the cores busy.
      maxWorkers: Math.min(6, availableParallelism() + 1),
      sequence: { sequencer: SlowFirst },
      projects: [
        project({ name: 'unit', include: files.filter((path) => !isMocking(path)), isolate: false }, [compiledEngine]),
        project({ name: 'mocking', include: files.filter(isMocking) }),
      ],
    },
  };
});
