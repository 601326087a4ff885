import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../main/runtime/paths.js';
import { scratchFolder } from '../main/test-data.fixture.js';
import { lastingCopy, stagedCommand } from './layout.js';

const require = createRequire(import.meta.url);

test("the builder's configuration fits its schema", () => {
  const { validateSchema } = require('app-builder-lib/out/util/config/schemaValidator.js');
  const schema = require('app-builder-lib/scheme.json');
  const config = JSON.parse(readFileSync(join(packageRoot, 'electron-builder.json'), 'utf8'));
  expect(() => validateSchema(schema, config)).not.toThrow();
  expect(() => validateSchema(schema, { ...config, nsis: { oneClik: false } })).toThrow(/nsis/);
});

test("the copy of an AppImage's engine outlives the image", () => {
  const [image, copy] = [scratchFolder(), join(scratchFolder(), 'engines/1.0.0')];
  mkdirSync(join(image, 'runtime'));
  writeFileSync(stagedCommand(image, 'linux').node, 'node');
  lastingCopy(image, copy);
  rmSync(join(image, 'runtime'), { recursive: true });
  expect(readFileSync(stagedCommand(lastingCopy(image, copy), 'linux').node, 'utf8')).toBe('node');
});

// naga-wasm declares Node 24 but runs on 20. Given a range, npm on Node 20 installs its empty version 0.0.0.
test('naga-wasm is pinned, and it and koffi with its addon are among what the packages carry', () => {
  const read = (name: string) => JSON.parse(readFileSync(join(packageRoot, name), 'utf8'));
  const { packages } = read('package-lock.json');
  expect(read('package.json').dependencies['naga-wasm']).toBe(packages['node_modules/naga-wasm'].version);
  for (const name of ['naga-wasm', 'koffi', '@koromix/koffi-linux-x64', '@koromix/koffi-linux-arm64']) {
    const { dev, devOptional } = packages[`node_modules/${name}`];
    expect(dev ?? devOptional, name).toBeUndefined();
  }
});
