// Writes docs/setup-reference.md from the declarations of the parameters.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format } from 'prettier';
import { buildEngine, root } from './build.js';

await buildEngine();
const { setupReference } = await import('../dist/main/setup/reference.js');
writeFileSync(join(root, 'docs/setup-reference.md'), await format(setupReference(), { parser: 'markdown' }));
