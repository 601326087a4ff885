import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DEVICE_KINDS } from '../devices/kinds.js';
import { loadDefault } from '../runtime/load-default.js';
import { packageRoot } from '../runtime/paths.js';
import { PIPELINE_DEFINITIONS } from './definitions.js';

test('every module that a pipeline or a device names is there', async () => {
  const ofPipelines = PIPELINE_DEFINITIONS.flatMap(({ parts = {} }) => Object.values(parts));
  const modules = [...ofPipelines, ...DEVICE_KINDS.flatMap(({ emulator }) => emulator ?? [])];
  expect(ofPipelines.length).toBeGreaterThan(10);
  for (const module of modules) expect(await loadDefault(module), module).toBeDefined();
});

test("no framework file holds a pipeline's or a device's name as a value, and so none can compare it", () => {
  const owners = ['pipelines', 'devices']
    .flatMap((layer) => readdirSync(join(packageRoot, 'main', layer)))
    .filter((name) => name !== 'watch');
  const sources = ['common', 'main', 'renderer', 'electron']
    .flatMap((top) => readdirSync(join(packageRoot, top), { recursive: true }).map((name) => join(top, name)))
    .filter((path) => /(?<!\.test|\.fixture)\.tsx?$/.test(path));
  const framework = sources
    .filter((path) => !path.split(/[\\/]/).some((folder) => owners.includes(folder)))
    // In an alignment's scope, "telescope" means the tracking planes, as opposed to the DUT.
    .filter((path) => path !== join('common', 'planes', 'alignment.ts'));
  const kinds = [...PIPELINE_DEFINITIONS, ...DEVICE_KINDS].map(({ kind }) => kind);
  const named = new RegExp(`'(${kinds.join('|')})'`);
  const linesOf = (path) => readFileSync(join(packageRoot, path), 'utf8').split('\n');
  const naming = (paths) =>
    paths.flatMap((path) => linesOf(path).flatMap((line) => (named.test(line) ? `${path}: ${line.trim()}` : [])));

  expect(framework.length).toBeGreaterThan(sources.length / 2);
  expect(naming(sources).length).toBeGreaterThan(kinds.length);
  expect(naming(framework)).toEqual([]);
});
