#!/usr/bin/env node
import { existsSync } from 'node:fs';

const VALUED_FLAG = /^--(data|backend|port)$/;

// In a checkout the sources may be newer than dist/; an installed package has no sources.
if (existsSync(new URL('../main', import.meta.url))) {
  const { buildEngine, buildPage } = await import('../scripts/build.js');
  await buildEngine();
  const command = process.argv.slice(2).find((word, at, words) => !/^-/.test(word) && !VALUED_FLAG.test(words[at - 1]));
  if (command === undefined || command === 'serve') await buildPage();
}
await import('../dist/main/cli/main.js');
