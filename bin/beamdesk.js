#!/usr/bin/env node
import { existsSync } from 'node:fs';

// In a checkout the sources may be newer than dist/; an installed package has no sources.
if (existsSync(new URL('../main', import.meta.url))) {
  const { buildEngine, buildPage } = await import('../scripts/build.js');
  await buildEngine();
  const command = process.argv[2];
  if (command === undefined || command === 'serve' || command.startsWith('--')) await buildPage();
}
await import('../dist/main/cli/main.js');
