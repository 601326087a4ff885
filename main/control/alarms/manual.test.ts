import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FAULT_TEXTS } from '../../../common/setup/simulation.js';
import { packageRoot } from '../../runtime/paths.js';

const read = (...parts) => readFileSync(join(packageRoot, ...parts), 'utf8');
const rowsOf = (page) => Array.from(read('docs', page).matchAll(/^\| `([a-z-]+)` +\|/gm), ([, name]) => name);

test('the manual explains every alarm that the engine can raise', () => {
  const sources = readdirSync(join(packageRoot, 'main'), { recursive: true }).filter((file) =>
    /(?<!\.test|\.fixture)\.ts$/.test(file),
  );
  const codes = sources
    .map((file) => read('main', file))
    .filter((text) => text.includes('severity'))
    .flatMap((text) => Array.from(text.matchAll(/\bcode: '([a-z-]+)',/g), ([, code]) => code));
  expect(codes).toContain('silent-plane');
  const explained = rowsOf('alarms.md');
  expect([...codes, 'hv-trip', 'lv-trip'].filter((code) => !explained.includes(code))).toEqual([]);
});

test('the manual lists the faults that can be injected', () => {
  expect(rowsOf('emulators.md').sort()).toEqual(Object.keys(FAULT_TEXTS).sort());
});
