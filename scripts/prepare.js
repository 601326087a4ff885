// npm runs this before it packs a checkout or a git URL. The package holds dist/, and no sources.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { buildPackage, root } from './build.js';
import { ensureDependencies } from './dependencies.js';

const command = process.env.npm_command;
if (command === 'pack' || command === 'publish') ensureDependencies();
// npm also runs it after installing in a checkout, where every command builds what it needs.
if (command !== 'ci' && existsSync(join(root, 'node_modules/vite'))) await buildPackage();
