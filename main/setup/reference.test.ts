import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { format } from 'prettier';
import { expect, test } from 'vitest';
import { packageRoot } from '../runtime/paths.js';
import { setupReference } from './reference.js';

test('the reference is current; `node scripts/setup-reference.js` renews it', async () => {
  const written = readFileSync(join(packageRoot, 'docs/setup-reference.md'), 'utf8');
  expect(written).toBe(await format(setupReference(), { parser: 'markdown' }));
});
