// `npm run unused`: lists the files, exports and dependencies that nothing uses.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Threads, child processes and the parts of a declaration are not imported, but named by their path in dist/. */
const namedByPath = ['main', 'bench', 'electron']
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
  .filter((path) => /(?<!\.test|\.fixture)\.ts$/.test(path))
  .flatMap((path) => [...readFileSync(path, 'utf8').matchAll(/'((?:main|bench|electron)\/[\w./-]+)\.js'/g)])
  .map(([, module]) => `${module}.ts`);

export default {
  entry: [
    ...new Set(namedByPath),
    'main/api/client.ts',
    'electron/preload.cts',
    'renderer/main.tsx',
    'scripts/*.js',
    'bench/**/index.ts',
    'bench/{coprocessor,live,long-run,ramp-down,scaling,cuda/build}.ts',
    'e2e/shell/*.ts',
    '**/*.test.{ts,tsx}',
  ],
  // Decoder scripts, which setups name.
  ignore: ['resources/**'],
  // The first two are found by their folder. The third comes with electron-builder.
  ignoreDependencies: ['h5wasm-plugins', 'typescript-native', 'app-builder-lib'],
  ignoreBinaries: ['chattr', 'mount', 'nvcc', 'openssl', 'umount'],
  ignoreExportsUsedInFile: { interface: true, type: true },
};
